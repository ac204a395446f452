import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { Sandbox } from "../../tests/fixtures/sandbox.ts";
import { installExport } from "./export_directories.ts";

async function exportFiles(box, files) {
  using source = new Sandbox();
  for (const [name, text] of Object.entries(files)) source.write(name, text);
  await installExport([{ directory: box.path("site"), source: source.dir }]);
}

const readSite = (box) =>
  globSync("**/{CNAME,*.md}", { cwd: box.path("site") }).sort()
    .map((name) => `${name.replace(/-\w+/, "")}=${readFileSync(box.path("site", name))}`);

Deno.test("a second export keeps the user's own files and edits", async () => {
  using box = new Sandbox();
  box.write("site/CNAME", "domain");
  await exportFiles(box, { "a.md": "1", "b.md": "1", "old/c.md": "1", "old/d.md": "1" });
  for (const name of ["a.md", "b.md", "old/d.md", "old/own.md"]) box.write(`site/${name}`, "mine");
  await exportFiles(box, { "a.md": "1", "b.md": "2" });
  assert.deepEqual(readSite(box), [
    ...["CNAME=domain", "a.md=mine", "b.md=2", "b.yours.md=mine"],
    ...["old/d.md=mine", "old/own.md=mine"],
  ]);
});

Deno.test("another site is refused, and an export with no manifest loses nothing", async () => {
  using box = new Sandbox();
  box.write("site/a.md", "mine");
  await assert.rejects(exportFiles(box, { "a.md": "1" }), /a\.md is not from an earlier export/);
  assert.deepEqual(readSite(box), ["a.md=mine"]);
  box.write("site/.sgemm-export", "");
  await exportFiles(box, { "a.md": "1" });
  assert.deepEqual(readSite(box), ["a.md=1", "a.yours.md=mine"]);
});
