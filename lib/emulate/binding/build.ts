// Compiles an ordinary file once, with every call that the probes may choose.
import { someNames } from "../../base/names.ts";
import { type Compiled, describeCompiled } from "../compile.ts";
import { CompileLimitError } from "../confinement.ts";
import type { Declaration } from "../cpp/program.ts";
import { CompileError, type Diagnostic } from "../diagnostics.ts";
import { compileUnit } from "../nvcc.ts";
import { formatAdapter, getCandidateLabel } from "./adapter.ts";
import type { Analysis } from "./analysis.ts";
import type { Candidate } from "./candidate.ts";
import { listNeeded, listOmittedLines, listUnusedKernelHeaders } from "./pruning.ts";
import { getCandidateKey, type Target } from "./targets.ts";

export interface Build {
  compiled: Compiled;
  targets: Target[];
  /** In the order of the adapter's cases. */
  candidates: Candidate[];
  /** What was added to the build, or left out of it. */
  notes: string[];
}

/** How much of the user's code is compiled: all, what the calls need, or that with no other kernel's header. */
type Extent = "whole" | "needed" | "minimal";

const MAX_COMPILATION_COUNT = 6;
/** What a header that was left out may have included. */
const STANDARD_HEADERS = [
  "algorithm",
  "cmath",
  "cstdio",
  "cstdlib",
  "cstring",
];
/** What the author's toolchain may have had: headers that older ones include, MSVC's keyword, and an alias that CUDA 13 removed. */
const PORTABILITY_PRELUDE = `#include <cassert>
#include <cstdint>
#define __declspec(attribute)
#if CUDART_VERSION >= 13000
#define cudaThreadSynchronize cudaDeviceSynchronize
#endif`;
const CPP20_HEADERS = ["bit", "concepts", "format", "numbers", "ranges", "source_location", "span"];
const CPP20_NAMES = ["integral", "floating_point", "same_as", "convertible_to"];

function usesCpp20({ tree, program }: Analysis): boolean {
  return tree.files.values().some(({ includes }) =>
    includes.some((name) => CPP20_HEADERS.includes(name))
  ) ||
    program.declarations.some(({ node, references }) =>
      node.type === "concept_definition" || CPP20_NAMES.some((name) => references.has(name)) ||
      node.previousNamedSibling?.type === "requires_clause"
    );
}

function formatPrelude(
  { headers }: Analysis,
  candidates: Candidate[],
  needed: Set<Declaration>,
): string {
  const isIncomplete = headers.omitted.length > 0;
  const types = [
    ...candidates.flatMap((each) => each.matrices.map(({ element }) => element)),
    ...isIncomplete ? [...needed].flatMap(({ references }) => [...references]) : [],
  ];
  const names = [
    ...isIncomplete ? STANDARD_HEADERS : [],
    ...types.some((type) => /half/.test(type)) ? ["cuda_fp16.h"] : [],
    ...types.some((type) => /bfloat16/.test(type)) ? ["cuda_bf16.h"] : [],
  ];
  return [PORTABILITY_PRELUDE, ...names.map((name) => `#include <${name}>`)].join("\n");
}

function findDeclaration({ program, tree }: Analysis, { file, line = 0 }: Diagnostic) {
  return program.declarations.find((each) =>
    each.file.name === (file ?? tree.primary.name) && each.line <= line && line <= each.lastLine &&
    each.kind !== "macro"
  );
}

/** Adds the headers that were not found, which come first only if the errors are about undefined names. */
function explainError(error: CompileError, { headers, tree }: Analysis): CompileError {
  // The adapter's `extern "C"` is then inside the user's function.
  if (error.message.startsWith("linkage specification") && !error.diagnostics[0].line) {
    const line = tree.primary.lines.findLastIndex((text) => text.trim()) + 1;
    return new CompileError([{
      severity: "error",
      message: 'expected a "}" before the end of the file',
      line,
    }]);
  }
  const missing = headers.omitted.map(({ diagnostic }) => diagnostic);
  const isCause = /undefined|must be a class or namespace|not a template/.test(error.message);
  return new CompileError(
    isCause ? [...missing, ...error.diagnostics] : [...error.diagnostics, ...missing],
  );
}

const formatLocated = ({ tree }: Analysis, { file, line, message }: Diagnostic) =>
  `${file ?? tree.primary.name}:${line}: ${message}`;

function describeBuild(analysis: Analysis, skipped: Diagnostic[]): string[] {
  const { headers, foundSources, tree } = analysis;
  const found = [
    ...headers.found,
    ...foundSources.map((path) => `--source ${tree.getRelativePath(path)}`),
  ];
  const omitted = [...new Set(headers.omitted.map(({ name }) => name))];
  return [
    found.length && `Found in its project, and used: ${found.join(", ")}.`,
    omitted.length &&
    `Not found, so left out with the code that needs it: ${someNames(omitted)}.`,
    skipped.length && !omitted.length &&
    `Code that the call does not reach was left out, since it does not compile: ${
      formatLocated(analysis, skipped[0])
    }.`,
  ].filter((note) => typeof note === "string");
}

/** Throws a CompileError only for the user's code, and never for a call that was inferred. */
export async function build(analysis: Analysis): Promise<Build> {
  const { program, tree, headers, source, architecture, directory } = analysis;
  const isJoined = tree.roots.length > 1;
  let extent: Extent = isJoined
    ? "minimal"
    : headers.omitted.length || source.kernel || program.hasUndefinedSymbols()
    ? "needed"
    : "whole";
  const standardFlags = usesCpp20(analysis) ? ["-std=c++20"] : [];
  const excluded = new Set<string>();
  const broken = new Set<Declaration>();
  let skipped: Diagnostic[] = [];
  /** The first error in the user's code that only ruled out a call. */
  let rejected: CompileError | undefined;

  for (let count = 1;; count++) {
    const targets = analysis.findTargets(excluded);
    const candidates = targets.flatMap((target) => target.candidates);
    // An undefined name is an error under any call.
    if (!candidates.length && rejected?.message.endsWith("is undefined")) {
      throw explainError(rejected, analysis);
    }
    const needed = listNeeded(program, candidates);
    // With nothing to call, the kernels' own errors are still the user's to see.
    const kernels = new Set(program.functions.filter(({ space }) => space === "global"));
    if (!candidates.length) {
      program.listReachable([...kernels].map(({ name }) => name)).forEach(needed.add, needed);
    }
    const omitted = new Set(
      program.declarations.filter((each) =>
        each.kind === "instantiation" || broken.has(each) ||
        extent !== "whole" && each.kind !== "other" && !needed.has(each)
      ),
    );
    const lines = listOmittedLines(program, omitted);
    const unusedHeaders = extent === "minimal" ? listUnusedKernelHeaders(program, needed) : [];
    for (const file of unusedHeaders.filter((each) => !tree.roots.includes(each))) {
      lines.set(file, new Set(file.lines.map((_, index) => index + 1)));
    }
    const { text, flags } = tree.write(lines);
    const parts = [
      formatPrelude(analysis, candidates, needed),
      text,
      formatAdapter(candidates, source.fileName),
    ];
    try {
      const unit = {
        text: parts.join('\n#line 1 "workbench"\n'),
        flags: [...flags, ...standardFlags],
        lookUpFile: tree.lookUpFile,
      };
      const output = await compileUnit(source, unit, architecture, directory);
      const compiled = describeCompiled(output, source, architecture, directory, tree.lookUpFile);
      const notes = describeBuild(analysis, skipped);
      if (rejected && !candidates.length) {
        notes.push(`No call compiled: ${formatLocated(analysis, rejected.diagnostics[0])}.`);
      }
      return { compiled, targets, candidates, notes };
    } catch (error) {
      if (!(error instanceof CompileError) || error instanceof CompileLimitError) throw error;
      const located = error.diagnostics.map((each) => findDeclaration(analysis, each));
      const inUserCode = located.filter((each) => each !== undefined);
      const isInHostCode = (each: Declaration) => "space" in each && each.space === "host";
      const failed = candidates.filter((candidate, index) => {
        if (candidate.origin === "given") return false;
        const isMentioned = error.log.includes(getCandidateLabel(index));
        const isFirstChoice = candidate.isExact &&
          targets.some((each) => each.candidates[0] === candidate);
        if (isMentioned && (!isFirstChoice || !inUserCode.length)) return true;
        const reached = listNeeded(program, [candidate]);
        return headers.omitted.length > 0 &&
          inUserCode.some((each) => isInHostCode(each) && reached.has(each));
      });
      // A syntax error is the file's own, wherever it is. A name may be one that the author's setup has.
      const isSyntaxError = !headers.omitted.length && error.message.startsWith("expected");
      const isUnreached = !isSyntaxError &&
        located.every((each) => each && !needed.has(each) && !omitted.has(each));
      if (count === MAX_COMPILATION_COUNT) throw explainError(error, analysis);
      if (failed.length) {
        for (const each of failed) excluded.add(getCandidateKey(each));
        if (inUserCode.length) rejected ??= error;
      } else if (extent === "minimal" && unusedHeaders.length) extent = "needed";
      else if (isUnreached && candidates.length) {
        [extent, skipped] = ["needed", [...skipped, ...error.diagnostics]];
        inUserCode.forEach(broken.add, broken);
      } else throw explainError(error, analysis);
    }
  }
}
