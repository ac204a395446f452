import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { scratchDir } from "../base/scratch.ts";
import { compile } from "./compile.ts";
import { ownRung } from "./own_code.ts";
import { sourceOfRung } from "./source.ts";

const source = sourceOfRung("v0_naive");

Deno.test("a rung that is edited, or may include the user's headers, is not the project's", () => {
  const others = [{ ...source, text: `${source.text}\n` }, { ...source, includeDir: "." }];
  assert.deepEqual([source, ...others].map(ownRung), ["v0_naive", undefined, undefined]);
});

Deno.test("a rung is compiled once for each architecture", async () => {
  const compiled = async (capability) => {
    using scratch = scratchDir();
    const { ptx, cubin, objects, kernels } = await compile(source, capability, scratch.path);
    return { kernels, files: [ptx, cubin, ...objects].map((file) => readFileSync(file, "latin1")) };
  };
  // An object names the folder that it was compiled in, so a second compilation would differ.
  const [first, other, again] = [await compiled(90), await compiled(86), await compiled(90)];
  assert.deepEqual(again, first);
  assert.match(other.files[0], /^\.target sm_86/m);
});
