// The user's own code as the compiler sees it: headers included and conditionals resolved.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { runCompiler } from "../confinement.ts";
import { CompileError, compileError, type Diagnostic } from "../diagnostics.ts";
import { nvccCommand } from "../toolkit.ts";
import { getField, listChildren, type Node, type Parse } from "./parser.ts";
import type { SourceTree, UserFile } from "./source_tree.ts";

export interface Location {
  file: UserFile;
  line: number;
}

export interface Preprocessed {
  root: Node;
  /** Where each row of the text under `root` comes from. */
  locations: Location[];
  /** The macros that stand for expressions, which are left unexpanded so that they keep their names. */
  macros: (Location & { node: Node })[];
}

/** What had to be done about the headers that the compiler did not find. */
export interface HeaderLog {
  /** Such as "-I ../include". */
  found: string[];
  omitted: { name: string; diagnostic: Diagnostic }[];
}

const LINE_MARKER = /^# (\d+) "(.*)"/;
const MISSING_HEADER = /^(.+): No such file or directory$/;
const MAX_MISSING_HEADER_COUNT = 40;

/** The rows of a preprocessor's output that come from the user's files. */
function selectUserRows(output: string, tree: SourceTree): (Location & { text: string })[] {
  const rows = [];
  let [file, line]: [UserFile | undefined, number] = [undefined, 0];
  for (const text of output.split("\n")) {
    const marker = text.startsWith("# ") && LINE_MARKER.exec(text);
    if (marker) [file, line] = [tree.findByLabel(marker[2]), Number(marker[1])];
    else if (file) rows.push({ file, line: line++, text });
  }
  return rows;
}

/** Looks for the header in the project. If it is not there, its `#include` is left out. */
function resolveMissingHeader(diagnostic: Diagnostic, tree: SourceTree, log: HeaderLog): boolean {
  const name = MISSING_HEADER.exec(diagnostic.message)?.[1];
  const { file: fileName = tree.primary.name, line } = diagnostic;
  const file = tree.files.values().find((each) => each.name === fileName);
  if (!name || !file || !line || file.edits.has(line)) return false;
  const path = tree.project.findHeader(name);
  if (!path || tree.project.read(path) === undefined) {
    log.omitted.push({ name, diagnostic });
    file.edits.set(line, "");
  } else if (path.endsWith(`/${name}`) && !tree.files.has(path)) {
    const directory = dirname(`${path.slice(0, -name.length)}_`);
    tree.addIncludeDirectory(directory);
    log.found.push(`-I ${tree.getRelativePath(directory)}`);
  } else {
    file.edits.set(line, tree.formatInclude(tree.add(path)));
    log.found.push(`${tree.getRelativePath(path)} for ${name}`);
  }
  return true;
}

/** Other macros can hide declarations and launches, so the parser needs them expanded. */
function isExpressionMacro(macro: Node, parse: Parse): boolean {
  const body = getField(macro, "value")?.text.replaceAll("\\\n", " ");
  const root = parse(`auto value = (${body}\n);`);
  const [value] = listChildren(root.descendantsOfType("parenthesized_expression").at(0));
  const names = root.descendantsOfType("identifier").map(({ text }) => text);
  return Boolean(body) && !root.hasError && value?.type !== "identifier" &&
    !names.some((name) => /^__\w+__$|^cuda[A-Z]/.test(name)) &&
    root.descendantsOfType(["kernel_call_syntax", "compound_statement"]).length === 0;
}

/** Throws a CompileError if the preprocessor fails for any reason but a missing header. */
export async function preprocess(
  tree: SourceTree,
  parse: Parse,
  targetFlags: string[],
  scratch: string,
  log: HeaderLog,
): Promise<Preprocessed> {
  const [input, output] = ["scan.cu", "scan.ii"].map((name) => join(scratch, name));
  const run = async (text: string, flags: string[]) => {
    writeFileSync(input, `${text}\n`);
    const result = await runCompiler(nvccCommand("-E", ...flags, input, "-o", output), scratch);
    if (!result.ok) return compileError(result.log, tree.primary.label, tree.lookUpFile);
    return selectUserRows(readFileSync(output, "utf8"), tree);
  };
  const joinRows = (rows: { text: string }[]) => rows.map(({ text }) => text).join("\n");

  let rows;
  for (let count = 0; !Array.isArray(rows); count++) {
    const { text, flags } = tree.write();
    rows = await run(text, [...flags, ...targetFlags, "-Xcompiler=-fdirectives-only,-w"]);
    if (!(rows instanceof CompileError)) break;
    const isResolved = count < MAX_MISSING_HEADER_COUNT &&
      resolveMissingHeader(rows.diagnostics.at(-1)!, tree, log);
    if (!isResolved) {
      throw new CompileError([...rows.diagnostics, ...log.omitted.map((each) => each.diagnostic)]);
    }
  }

  const locations = rows;
  const root = parse(`${joinRows(rows)}\n`);
  const definitions = root.descendantsOfType(["preproc_def", "preproc_function_def"]);
  const macros = definitions.filter((node) => isExpressionMacro(node, parse))
    .map((node) => ({ ...locations[node.startPosition.row], node }));
  const unexpanded = { root, locations, macros };
  const defined = new Set(macros.map(({ node }) => node.startPosition.row));
  const isExpansionNeeded = definitions.some((node) =>
    !defined.has(node.startPosition.row) &&
    root.text.split(getField(node, "name")!.text, 3).length > 2
  );
  if (!isExpansionNeeded) return unexpanded;

  const marked = rows.map(({ file, line, text }, row) => {
    const previous = locations[row - 1];
    const isContinued = previous?.file === file && previous.line === line - 1;
    return `${isContinued ? "" : `#line ${line} "${file.label}"\n`}${defined.has(row) ? "" : text}`;
  });
  const expanded = await run(marked.join("\n"), ["-x", "c++", "-Xcompiler=-w"]);
  if (expanded instanceof CompileError) return unexpanded;
  return { root: parse(`${joinRows(expanded)}\n`), locations: expanded, macros };
}
