// Reads a user's file together with whatever of its project it needs: headers, the source that
// launches it, and the sources that define its symbols.
import { mkdtempSync } from "node:fs";
import { basename, dirname, join, parse as parsePath } from "node:path";
import {
  findDeclaredName,
  getField,
  getUnqualifiedName,
  listKernelNames,
  loadParser,
  type Parse,
} from "../cpp/parser.ts";
import { type HeaderLog, preprocess } from "../cpp/preprocess.ts";
import { type FunctionDefinition, Program } from "../cpp/program.ts";
import { SourceTree } from "../cpp/source_tree.ts";
import { CompileLimitError } from "../confinement.ts";
import { CompileError } from "../diagnostics.ts";
import { listTargetFlags } from "../nvcc.ts";
import { normalizeSource } from "../saved_text.ts";
import type { Source } from "../source.ts";
import { type Target, TargetFinder } from "./targets.ts";

export interface Analysis {
  source: Source;
  /** Such as "90". */
  architecture: string;
  directory: string;
  tree: SourceTree;
  headers: HeaderLog;
  /** The sources that were found in the project and added. */
  foundSources: string[];
  /** The names of the files that only the source with its launch needs. */
  siblingFileNames?: string[];
  program: Program;
  findTargets(excluded?: ReadonlySet<string>): Target[];
}

const MAX_SEARCHED_SOURCE_COUNT = 3000;
const MAX_PARSED_SOURCE_COUNT = 30;
const MAX_SIBLING_COUNT = 3;
const MAX_FOUND_SOURCE_COUNT = 8;

/** Parses the tree as it now is. */
export async function reanalyze(
  analysis: Omit<Analysis, "program" | "findTargets">,
): Promise<Analysis> {
  const { source: { call, kernel }, architecture, tree, directory, headers } = analysis;
  const parse = await loadParser();
  const flags = listTargetFlags(architecture);
  const program = new Program(await preprocess(tree, parse, flags, directory, headers), parse);
  const finder = new TargetFinder(program);
  const options = { primary: tree.primary, call, kernel };
  let targets: Target[] | undefined;
  const findTargets = (excluded?: ReadonlySet<string>) =>
    excluded?.size ? finder.find({ ...options, excluded }) : targets ??= finder.find(options);
  return { ...analysis, program, findTargets };
}

/** `sibling` may include the file itself, so it comes first. */
async function analyzeWith(
  source: Source,
  architecture: string,
  scratch: string,
  sibling?: string,
): Promise<Analysis> {
  const directory = mkdtempSync(join(scratch, "unit-"));
  const tree = new SourceTree(source, await loadParser(), directory);
  tree.roots = [
    ...sibling ? [tree.add(sibling)] : [],
    tree.primary,
    ...(source.sources ?? []).map((path) => tree.add(path)),
  ];
  const headers = { found: [], omitted: [] };
  const foundSources = sibling ? [sibling] : [];
  return reanalyze({ source, architecture, directory, tree, headers, foundSources });
}

/** The project's other sources that mention one of `names`, with the functions that each defines. */
function* searchProject({ tree, program: { parse } }: Analysis, names: string[]) {
  for (const path of tree.project.listSources().slice(0, MAX_SEARCHED_SOURCE_COUNT)) {
    const text = tree.files.has(path) ? undefined : tree.project.read(path);
    if (text && names.some((name) => text.includes(name))) {
      yield { path, ...listFunctions(text, parse) };
    }
  }
}

function listFunctions(
  text: string,
  parse: Parse,
): { defined: string[]; kernels: string[]; used: Set<string> } {
  const root = parse(normalizeSource(text));
  const definitions = root.descendantsOfType("function_definition");
  return {
    kernels: listKernelNames(root),
    defined: definitions.map((each) =>
      getUnqualifiedName(findDeclaredName(getField(each, "declarator")))
    ),
    used: new Set(
      definitions.flatMap((each) => getField(each, "body")?.descendantsOfType("identifier") ?? [])
        .map(({ text }) => text),
    ),
  };
}

const hasAuthorCall = ({ candidates }: Target) => candidates.some(({ isExact }) => isExact);

/** The analysis with a sibling that launches the file's kernels, if the file does not. */
async function addSibling(analysis: Analysis, scratch: string): Promise<Analysis> {
  const { source, architecture, program, tree: { primary } } = analysis;
  const targets = analysis.findTargets();
  if (!targets.length || targets.some(hasAuthorCall)) return analysis;
  const own = program.functions.filter((each) =>
    each.file === primary && each.name !== "main" &&
    program.listReachableKernels([each.name]).length
  );
  const names = own.map(({ name }) => name);
  const sources = [...searchProject(analysis, names).take(MAX_PARSED_SOURCE_COUNT)];
  const rivals = sources.filter(({ kernels }) => names.some((name) => kernels.includes(name)));
  const siblings = sources.filter((each) =>
    !rivals.includes(each) && names.some((name) => each.used.has(name))
  );
  for (const { path } of siblings.slice(0, MAX_SIBLING_COUNT)) {
    const joined = await analyzeWith(source, architecture, scratch, path).catch((error) => {
      if (!(error instanceof CompileError) || error instanceof CompileLimitError) throw error;
    });
    if (!joined) continue;
    const isIncluded = joined.tree.files.values()
      .some(({ includes }) => includes.some((name) => basename(name) === basename(primary.path)));
    const isNamesake = ({ name, space, file }: FunctionDefinition) =>
      own.some((each) => each.name === name && each.space === space) &&
      !analysis.tree.files.has(file.path);
    // Where several files define a kernel of this name, a distant launch may be of another's.
    const isRelated = isIncluded || dirname(path) === dirname(primary.path) || !rivals.length;
    if (
      isRelated && !joined.program.functions.some(isNamesake) &&
      joined.findTargets().some(hasAuthorCall)
    ) {
      const added = joined.tree.files.values().filter((file) =>
        !analysis.tree.files.has(file.path)
      );
      return { ...joined, siblingFileNames: added.map(({ name }) => name).toArray() };
    }
  }
  return analysis;
}

/** The nearest source that defines a function which the calls need and the unit only declares. */
function findDefiningSource(analysis: Analysis): string | undefined {
  const { program, tree } = analysis;
  const callees = analysis.findTargets().flatMap(({ candidates }) => candidates.slice(0, 1));
  const roots = callees.length && callees.every(({ callee }) => callee)
    ? callees.map(({ callee }) => callee!.name)
    : [
      ...program.functions.filter(({ file }) => file === tree.primary).map(({ name }) => name),
      ...analysis.source.call?.statement.split(/\W+/) ?? [],
    ];
  const missing = [...program.listReachable(roots)].filter(({ kind, names }) =>
    kind === "prototype" && !program.findFunctions(names[0]).length
  );
  if (!missing.length) return undefined;
  const names = missing.map((each) => each.names[0]);
  const stems = missing.map(({ file }) => parsePath(file.path).name);
  const sources = [...searchProject(analysis, names).take(MAX_PARSED_SOURCE_COUNT)]
    .filter(({ defined }) => names.some((name) => defined.includes(name)));
  return (sources.find(({ path }) => stems.includes(parsePath(path).name)) ?? sources.at(0))?.path;
}

/** Throws a CompileError if the file cannot be preprocessed. */
export async function analyze(
  source: Source,
  architecture: string,
  scratch: string,
  usesSibling = true,
): Promise<Analysis> {
  let analysis = await analyzeWith(source, architecture, scratch);
  if (usesSibling) analysis = await addSibling(analysis, scratch);
  while (analysis.foundSources.length < MAX_FOUND_SOURCE_COUNT) {
    const path = findDefiningSource(analysis);
    if (!path) break;
    analysis.tree.roots.push(analysis.tree.add(path));
    analysis = await reanalyze({ ...analysis, foundSources: [...analysis.foundSources, path] });
  }
  return analysis;
}
