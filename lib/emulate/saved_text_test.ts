import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { projectPath } from "../base/paths.ts";
import { describeForeignCharacter, normalizeSource } from "./saved_text.ts";

const KERNEL = "__global__ void k(float* c) {\n  c[0] = 1;\n}";
const FENCE = "```";

/** A line that starts with "✗" is expected to be blanked. */
function assertBlanked(...lines) {
  const text = lines.join("\n");
  assert.equal(normalizeSource(text.replaceAll("✗", "")), text.replace(/^✗.*/gm, ""));
}

Deno.test("magics and shell commands are blanked before and after the code", () => {
  for (
    const magic of ["%%writefile a.cu", "%%cuda", "%%cu", "%%file a.cu", "%%cuda_group_save -n a"]
  ) {
    assertBlanked("", "", `✗${magic}`, KERNEL);
  }
  assertBlanked("✗!pip install nvcc4jupyter", "✗%load_ext nvcc4jupyter", "✗%%cuda", KERNEL);
  assertBlanked("#include <cstdio>", "✗!ls src/*.cu", KERNEL, "✗!nvcc a.cu \\", "✗  -o a", "✗!./a");
  assertBlanked(KERNEL, "✗%%shell", "✗nvcc a.cu", "✗./a.out", "✗%%writefile b.cu", "int b;");
  assertBlanked("#if A\nvoid f() {\n#else\nvoid g() {\n#endif\n}", "✗!nvcc a.cu");
});

Deno.test("C++ lines that start with ! or % stay", () => {
  assertBlanked("bool b =\n!a;\nint c = d\n%e;\nint f = int{5}\n%g;");
  assertBlanked("void f() {\n  g();\n!ok && fail();\n  if (a &&\n!b) {}\n}");
  assertBlanked("#define NOT(x) \\\n!x\n/*\n%%cuda\n!nvcc a.cu\n*/");
  assertBlanked('auto s = R"(\n%%laneid\n)";');
});

Deno.test("only C++ fences and untagged fences with code are kept", () => {
  assertBlanked(`✗${FENCE}cuda`, KERNEL, `✗${FENCE}`);
  assertBlanked("✗~~~ C++", KERNEL, "✗~~~", "✗That's all.");
  assertBlanked("// call: k(C)", `✗${FENCE}`, "✗%%cuda", KERNEL);
  assertBlanked(KERNEL, `✗${FENCE}`, "✗The kernel's store is coalesced.");
  assertBlanked(
    ...["✗# Report on src/*.cu", `✗${FENCE}cpp`, "/* a */", KERNEL, `✗${FENCE}`, "✗Run `it`:"],
    ...[`✗${FENCE}sh`, "✗nvcc a.cu;", `✗${FENCE}`, `✗${FENCE}`, "✗Time: 3 ms", `✗${FENCE}`],
  );
});

Deno.test("a fence in a comment stays", () => {
  const comment = `/*\n${FENCE}\nk(c);\n${FENCE}\n*/`;
  assertBlanked(comment, KERNEL);
  assertBlanked(`✗${FENCE}cuda`, comment, KERNEL, `✗${FENCE}`);
});

Deno.test("pasted characters become ASCII in code, and stay in literals and comments", () => {
  const cases = {
    "\uFEFFa\r\nb\rc": "a\nb\nc",
    "\u200bflo\u00adat\u00a0a\u2003=\u30001;\u200e": "float a = 1;",
    "extern “C” int f（int a，int b）；": 'extern "C" int f(int a,int b);',
    "puts(“a – b // c”); char c = ‘×’;": "puts(\"a – b // c\"); char c = '×';",
    '#include "tile.h”': '#include "tile.h"',
    "ﬂoat x = a − b – c × 1'000; if (x ≤ y) p→q;": "float x = a - b - c * 1'000; if (x <= y) p->q;",
    "for (; i; i–) {} for (; j; –j) x = –y;": "for (; i; i--) {} for (; j; --j) x = -y;",
    "//\u00a0call:\u200b f（A, M × N）": "// call: f(A, M * N)",
    "// \uFFFD\\\nint\u00a0a;": "// \uFFFD\nint a;",
  };
  for (const [raw, expected] of Object.entries(cases)) assert.equal(normalizeSource(raw), expected);
  assertBlanked('puts("“a” − b\u00a0"); // it’s M × N\n/* “a” */ auto s = R"(" × )"; float α;');
});

Deno.test("normalizing is idempotent and keeps the line count", () => {
  const pieces = [FENCE, "~~~", "cpp", "\n", "\n", "%%cu", "%%sh", "!a", "/*", "*/", "//", "\\"];
  const piece = fc.constantFrom(...pieces, ..."\"'“”’\u00a0\u200b\uFEFF／％;{}#–é", 'R"(', KERNEL);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (parts) => {
      const text = normalizeSource(parts.join(""));
      assert.equal(normalizeSource(text), text);
      assert.equal(text.split("\n").length, parts.join("").split("\n").length);
    }),
    { numRuns: 2000 },
  );
});

Deno.test("the project's own kernels are unchanged", () => {
  for (const path of globSync(projectPath("kernels/**/*.{cu,cuh}"))) {
    const text = readFileSync(path, "utf8");
    assert.equal(normalizeSource(text), text, path);
  }
});

Deno.test("the first foreign character in the code of a line is named", () => {
  assert.match(describeForeignCharacter('f("é", a ± b § c);'), /± \(U\+00B1\)/);
  assert.match(describeForeignCharacter("a 🙂"), /🙂 \(U\+1F642\)/);
  assert.match(describeForeignCharacter("a\u202e"), /an invisible character \(U\+202E\)/);
  assert.match(describeForeignCharacter("a\uFFFD"), /not UTF-8/);
  assert.equal(describeForeignCharacter('puts("é"); /* é */ // é'), undefined);
});
