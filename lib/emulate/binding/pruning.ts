// Leaves out the declarations that no call needs, such as `main` or a PyTorch binding.
import { type Declaration, listNames, type Program } from "../cpp/program.ts";
import type { UserFile } from "../cpp/source_tree.ts";
import { formatAdapter } from "./adapter.ts";
import type { Candidate } from "./candidate.ts";
import type { Target } from "./targets.ts";

/** The declarations that the calls reach. One that several sources repeat counts once. */
export function listNeeded(program: Program, candidates: readonly Candidate[]): Set<Declaration> {
  const statements = program.parse(formatAdapter(candidates, "")).descendantsOfType(
    "case_statement",
  );
  // An operator is used without being named.
  const operators = program.functions.filter(({ name, parameters }) =>
    /^operator\b/.test(name) && parameters.every(({ baseType }) => !baseType.includes("::"))
  );
  const reachable = program.listReachable([
    ...statements.flatMap((each) => [...listNames(each)]),
    ...operators.map(({ name }) => name),
  ]);
  const getKey = ({ kind, scope, node, file }: Declaration) =>
    `${kind === "macro" || kind === "prototype" ? file.label : ""} ${scope} ${
      (node.parent?.type === "template_declaration" ? node.parent : node).text.replace(/\s+/g, "")
    }`;
  const distinct = Map.groupBy(program.declarations.filter((each) => reachable.has(each)), getKey);
  return new Set([...distinct.values()].map(([first]) => first));
}

function isDirective({ lines }: UserFile, line: number): boolean {
  while (lines[line - 2]?.endsWith("\\")) line--;
  return lines[line - 1]?.trimStart().startsWith("#") ?? false;
}

const listLines = ({ line, lastLine }: Declaration) =>
  Array.from({ length: lastLine - line + 1 }, (_, index) => line + index);

const sharesLine = (x: Declaration, y: Declaration) =>
  x.line === y.lastLine || x.lastLine === y.line;

/** The lines of the `omitted` declarations, without directives. One that shares a line is retained. */
export function listOmittedLines(
  program: Program,
  omitted: ReadonlySet<Declaration>,
): Map<UserFile, Set<number>> {
  return new Map(
    Map.groupBy(program.declarations, ({ file }) => file).entries().map(([file, declarations]) => {
      const retained = new Set(declarations.filter((each) => !omitted.has(each)));
      for (const declaration of retained) {
        declarations.filter((each) => sharesLine(each, declaration))
          .forEach(retained.add, retained);
      }
      const lines = declarations.filter((each) => !retained.has(each)).flatMap(listLines);
      return [file, new Set(lines.filter((line) => !isDirective(file, line)))];
    }),
  );
}

/** Headers of other kernels. Their own `#include`s can take seconds to compile. */
export function listUnusedKernelHeaders(
  program: Program,
  needed: ReadonlySet<Declaration>,
): UserFile[] {
  const kernelFiles = new Set(
    program.functions.filter(({ space }) => space === "global").map(({ file }) => file),
  );
  const neededFiles = new Set(
    needed.values().filter(({ kind }) => kind !== "macro").map(({ file }) => file),
  );
  const unused = kernelFiles.difference(neededFiles);
  // The first definition of a macro that only these headers have must stay.
  for (const { kind, names: [name], file } of needed) {
    const isOnlyThere = kind === "macro" &&
      program.find(name).every((each) => unused.has(each.file));
    if (isOnlyThere) unused.delete(file);
  }
  return [...unused];
}

/** The user's own lines that one target needs. */
export function formatListing(program: Program, { candidates, kernels }: Target): string {
  const needed = listNeeded(program, candidates.slice(0, 1)).union(new Set(kernels));
  return program.declarations.filter((each) => needed.has(each) && each.kind !== "prototype")
    .map(({ file, line, lastLine, kind }) =>
      file.lines.slice(line - 1, lastLine).join("\n") + (kind === "function" ? "\n" : "")
    ).join("\n");
}
