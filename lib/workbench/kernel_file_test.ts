import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Sandbox } from "../../tests/fixtures/sandbox.ts";
import { normalizeSource } from "../emulate/saved_text.ts";
import { readKernelFile } from "./kernel_file.ts";

const defineKernel = (name) => `__global__ void ${name}() { run(); }`;

function readSaved(name, content) {
  using box = new Sandbox();
  return readKernelFile(box.write(name, content), undefined);
}

const formatNotebook = (sources, outputs = []) =>
  JSON.stringify({
    cells: sources.map((text) => ({ cell_type: "code", source: text.split(/(?<=\n)/), outputs })),
  });
const readNotebook = (...sources) => readSaved("lab.ipynb", formatNotebook(sources));

Deno.test("UTF-8 and UTF-16 decode exactly, and a comment in a code page harms no code", () => {
  const text = `${"// the sum of the row and the column\n".repeat(99)}// é\x1b\nint a;`;
  const encodeUtf16 = () => Buffer.from(`\uFEFF${text}`, "utf16le");
  for (const content of [text, `\uFEFF${text}`, encodeUtf16(), encodeUtf16().swap16()]) {
    assert.equal(readSaved("k.cu", content).text, text);
  }
  // Latin-1, GBK, and a Shift-JIS character whose second byte is a backslash's.
  for (const comment of ["caf\xe9", "\xbe\xd8\xd5\xf3", "\x95\x5c"]) {
    const bytes = Buffer.from(`/* ${comment}*/ // ${comment}\nint a;`, "latin1");
    assert.match(normalizeSource(readSaved("k.cu", bytes).text), /\*\/ \/\/ [^\\]+\nint a;$/);
  }
});

Deno.test("a file that is not source code is refused with the cause", () => {
  const cases = [
    ["k.cu", "%PDF-1.7\n", /k\.cu is a PDF document/],
    ["k.docx", "PK\x03\x04\0", /an office document/],
    ["k.o", "\x7fELF\0", /an object file/],
    ["k.cu", "a\0b", /a binary file/],
    ["k.cu", " ".repeat(2 ** 20 + 1), /over the limit of 1 MiB/],
    ["k.ipynb", "{", /k\.ipynb is not a Jupyter notebook/],
    ["k.ipynb", '{"cells": [null]}', /not a Jupyter notebook/],
    ["k.ipynb", formatNotebook(["# __global__ void k();\nprint(1)"]), /no CUDA kernel/],
  ];
  for (const [name, content, message] of cases) {
    assert.throws(() => readSaved(name, content), { name: "InvalidArgumentError", message });
  }
});

Deno.test("a notebook gives its last program with a kernel, and names the others", () => {
  const { text, fileName, notes } = readNotebook(
    `%%writefile a.cu\n${defineKernel("replaced")}`,
    `%%cuda -c "-O3"\n${defineKernel("first")}`,
    `\n%%writefile ./a.cu\n${defineKernel("second")}`,
    "%%writefile -a a.cu\nint appended;",
    "%%writefile query.cu\nint main() {} // no __global__",
    "!nvcc a.cu",
  );
  assert.deepEqual([text, fileName], [`\n${defineKernel("second")}\nint appended;`, "lab.ipynb"]);
  assert.match(notes[0], /a\.cu, from cell 4 of lab\.ipynb.*Passed over: cell_2\.cu in cell 2\./);
});

Deno.test("a notebook's program gets the headers that it includes", () => {
  const { text, embeddedHeaders } = readNotebook(
    '%%cuda_group_save -n "tile.h" -g shared\n#include "k.cuh"',
    '%%writefile src/main.cu\n#include "../include/k.cuh"',
    `%%writefile include/k.cuh\n#include "tile.h"\n${defineKernel("k")}`,
    "%%writefile unused.h\n",
  );
  assert.equal(text, '\n#include "k.cuh"');
  assert.deepEqual(Object.keys(embeddedHeaders), ["k.cuh", "tile.h"]);
  assert.match(readNotebook(`%%writefile k.cuh\n${defineKernel("k")}`).text, /__global__/);
});

Deno.test("CUDA is found in a plain cell and in a Python string, whatever the outputs weigh", () => {
  const kernel = defineKernel("k");
  assert.equal(readNotebook(kernel).text, kernel);
  assert.equal(readNotebook(`cp.RawKernel(r'''${kernel}//\\n''', "k")`).text, `${kernel}//\\n`);
  assert.equal(readNotebook(`code = """${kernel}//\\\\n"""`).text, `${kernel}//\\n`);
  assert.equal(readSaved("k.txt", formatNotebook([kernel], ["x".repeat(2 ** 22)])).text, kernel);
});
