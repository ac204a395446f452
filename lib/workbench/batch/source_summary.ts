// What a file defines and includes, for choosing among several.
import { statSync } from "node:fs";
import { digest } from "../../base/digest.ts";
import { InvalidArgumentError } from "../../base/errors.ts";
import { suggestSize } from "../../emulate/binding/names.ts";
import {
  getField,
  hasQualifier,
  listChildren,
  listIncludes,
  listKernelNames,
  loadParser,
  type Node,
} from "../../emulate/cpp/parser.ts";
import { readDeclarator } from "../../emulate/cpp/program.ts";
import { normalizeSource } from "../../emulate/saved_text.ts";
import { factsIn } from "../../native/rungs.ts";
import { readKernelFile } from "../kernel_file.ts";
import { isCode } from "../grade/file_names.ts";

export interface SourceSummary {
  /** Equal for two copies of one text. */
  digest?: string;
  /** How many characters were parsed. */
  parsedLength: number;
  hasKernel: boolean;
  /** A kernel of its own looks like a matrix product. */
  hasGemm: boolean;
  includes: string[];
  hasCallLine: boolean;
  /** It registers a rung, whose kernels may all be in this project's headers. */
  isRung?: boolean;
  /** The rung on its `// imitates:` line. */
  imitates?: string;
}

const EMPTY_SUMMARY: SourceSummary = {
  parsedLength: 0,
  hasKernel: false,
  hasGemm: false,
  includes: [],
  hasCallLine: false,
};

const MAX_PARSED_LENGTH = 2 ** 18;
const GEMM_NAME = /gemm|mat(?:rix)?_?(?:mul|prod)|(?<![a-z])w?mma?(?![a-z])/i;

/** Whether a loop multiplies an array element by another. */
function hasInnerProduct(kernel: Node): boolean {
  const isElement = (node?: Node) => node?.type === "subscript_expression";
  return kernel.descendantsOfType(["for_statement", "while_statement"]).some((loop) =>
    loop.descendantsOfType("binary_expression").some((product) =>
      getField(product, "operator")?.text === "*" && isElement(getField(product, "left")) &&
      isElement(getField(product, "right"))
    )
  );
}

/** Whether it takes a `Gemm`, or three pointers and m, n and k. */
function hasOperands(kernel: Node): boolean {
  const parameters = listChildren(kernel.descendantsOfType("parameter_list").at(0))
    .map((each) => readDeclarator(each));
  const hasSizes = new Set(["M", "N", "K"]).isSubsetOf(
    new Set(parameters.map(({ name }) => suggestSize(name))),
  );
  return parameters.some(({ baseType }) => baseType.endsWith("Gemm")) ||
    hasSizes && parameters.filter((each) => each.indirectionCount).length >= 3;
}

function summarizeTree(root: Node): SourceSummary {
  const kernelNames = listKernelNames(root);
  const comments = root.descendantsOfType("comment").map(({ text }) => text).join("\n");
  return {
    parsedLength: root.endIndex,
    // The grammar cannot see a kernel in a macro, or one with a syntax error in its signature.
    hasKernel: kernelNames.length > 0 ||
      root.descendantsOfType(["ERROR", "preproc_arg"])
        .some(({ text }) => text.includes("__global__")),
    hasGemm: kernelNames.some((name) => GEMM_NAME.test(name)) ||
      root.descendantsOfType("function_definition")
        .some((each) =>
          hasQualifier(each, "__global__") && (hasInnerProduct(each) || hasOperands(each))
        ),
    includes: listIncludes(root),
    hasCallLine: /^\/[/*]+[ \t]*call[ \t]*:/im.test(comments),
    imitates: /imitates: *(\w+)/.exec(comments)?.[1],
  };
}

/** A file that cannot be read has an empty summary. The judge reports why, if it is chosen. */
export async function summarizeSource(path: string): Promise<SourceSummary> {
  let file;
  try {
    // Reading a pipe would block.
    if (!statSync(path).isFile()) return EMPTY_SUMMARY;
    file = readKernelFile(path, undefined);
  } catch (error) {
    if (error instanceof InvalidArgumentError || "code" in (error as Error)) return EMPTY_SUMMARY;
    throw error;
  }
  const saved = [file.text, ...Object.values(file.embeddedHeaders ?? {})].join("\n");
  if (!isCode(path) && !saved.includes("__global__")) return EMPTY_SUMMARY;
  const text = normalizeSource(saved.slice(0, MAX_PARSED_LENGTH));
  const root = (await loadParser())(text);
  try {
    const summary = summarizeTree(root);
    // Prose that mentions __global__ is a syntax error too.
    const isProse = !isCode(path) && listKernelNames(root).length === 0;
    return isProse
      ? { ...EMPTY_SUMMARY, parsedLength: text.length }
      : { ...summary, isRung: factsIn(text) !== undefined, digest: digest(text.trim()) };
  } finally {
    root.tree.delete();
  }
}
