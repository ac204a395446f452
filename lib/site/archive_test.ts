import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { run, Sandbox } from "../../tests/fixtures/sandbox.ts";
import { projectPath, ROOT } from "../base/paths.ts";
import { FILE_LIST, readFileList, writeArchive } from "./archive.ts";

function makeProject() {
  const box = new Sandbox();
  box.write(`project/${FILE_LIST}`, "README.md\nkernels/v0 é.cu\ndeleted.md\n");
  const names = ["README.md", "kernels/v0 é.cu", "kernels/mine.cu", ".env", "submissions/ann.cu"];
  for (const name of names) box.write(`project/${name}`, "original\n");
  return box;
}

async function packProject(box) {
  const warnings = [], printError = console.error;
  console.error = (text) => warnings.push(text);
  try {
    await writeArchive(box.path("project"), box.path("out.tar.gz"));
  } finally {
    console.error = printError;
  }
  const runTar = (flags) => run(["tar", "--quoting-style=literal", flags, box.path("out.tar.gz")]);
  const names = runTar("-tf").stdout.split("\n").filter((name) => /[^/]$/.test(name));
  assert.deepEqual(names, ["sgemm-ladder/README.md", "sgemm-ladder/kernels/v0 é.cu"]);
  return { text: runTar("-xOf").stdout, warnings };
}

Deno.test("a copy with no .git packs only the listed files", async () => {
  using box = makeProject();
  assert.deepEqual(await packProject(box), { text: "original\noriginal\n", warnings: [] });
});

Deno.test("a checkout packs the listed files as committed, and says what it left out", async () => {
  using box = makeProject();
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "all"]]) {
    assert.equal(run(["git", ...args], { cwd: box.path("project") }).status, 0);
  }
  box.write("project/README.md", "edited\n");
  const { text, warnings } = await packProject(box);
  assert.equal(text, "original\noriginal\n");
  assert.match(warnings.join("\n"), /uncommitted changes to README\.md\n.*does not list: \.env/);
});

Deno.test("the list names the tracked files", { ignore: !existsSync(projectPath(".git")) }, () => {
  const tracked = new Set(run(["git", "ls-files"], { cwd: ROOT }).stdout.trimEnd().split("\n"));
  assert.deepEqual(
    [...tracked.symmetricDifference(new Set(readFileList(ROOT)))],
    [],
    `run: git ls-files > ${FILE_LIST}`,
  );
});
