// Parses CUDA C++ with tree-sitter, whose grammar recovers from syntax errors.
import { readFileSync } from "node:fs";
import { Language, type Node, Parser } from "web-tree-sitter";

export type { Node };

/** Returns the root of a syntax tree. */
export type Parse = (text: string) => Node;

async function createParse(): Promise<Parse> {
  await Parser.init();
  const grammar = new URL(import.meta.resolve("tree-sitter-cuda/tree-sitter-cuda.wasm"));
  const parser = new Parser().setLanguage(await Language.load(readFileSync(grammar)));
  return (text) => parser.parse(normalizeTokens(text))!.rootNode;
}

/** nvcc accepts these spellings and the grammar does not. Every token keeps its line. */
function normalizeTokens(text: string): string {
  // After a trailing space, an empty macro would take the next line as its value.
  return text.replace(/(?<![ \t])[ \t]+$/gm, "").replace(/<< <([^;]*?)>> >/g, "<<< $1 >>>")
    .replace(/\b(?:__align__|__cluster_dims__)\([^()\n]*\)/g, (match) => " ".repeat(match.length));
}

let loading: Promise<Parse> | undefined;

export const loadParser = (): Promise<Parse> => loading ??= createParse();

export const getField = (node: Node | undefined, name: string): Node | undefined =>
  node?.childForFieldName(name) ?? undefined;

/** The named children, without comments. */
export const listChildren = (node: Node | undefined): Node[] =>
  node?.namedChildren.filter(({ type }) => type !== "comment") ?? [];

/** The innermost node of a chain of declarators, which holds the declared name. */
export function findDeclaredName(declarator: Node | undefined): Node | undefined {
  if (!declarator?.type.endsWith("declarator")) return declarator;
  const inner = getField(declarator, "declarator") ??
    listChildren(declarator).find(({ type }) => /(?:declarator|identifier)$/.test(type));
  return findDeclaredName(inner);
}

/** `ns::kernel<4>` gives "kernel". */
export function getUnqualifiedName(name: Node | undefined): string {
  const inner = getField(name, "name");
  return inner ? getUnqualifiedName(inner) : name?.text ?? "";
}

export const hasQualifier = (declaration: Node, qualifier: string): boolean =>
  declaration.children.some(({ text }) => text === qualifier);

/** The `__global__` functions that a file defines, in every branch of its conditionals. */
export function listKernelNames(root: Node): string[] {
  return root.descendantsOfType("function_definition")
    .filter((definition) => hasQualifier(definition, "__global__"))
    .map((definition) => getUnqualifiedName(findDeclaredName(getField(definition, "declarator"))));
}

/** The names in a file's `#include` lines, in every branch of its conditionals. */
export function listIncludes(root: Node): string[] {
  return root.descendantsOfType("preproc_include").map((line) => getField(line, "path")!)
    .filter(({ type }) => type.includes("string")).map(({ text }) => text.slice(1, -1));
}
