// Sizes that the source fixes, and smaller values for those that are too large to emulate.
import type { HostExecution } from "../cpp/call_sites.ts";
import type { Program } from "../cpp/program.ts";
import { evaluate, listDependencies, listVariables, type Variable } from "../cpp/symbolic.ts";
import type { Candidate, FixedSize } from "./candidate.ts";
import { suggestsSetting } from "./names.ts";

/** A fixed size up to this is emulated as it is. */
const MAX_UNSCALED_SIZE = 384;
/** A larger constant is a count of elements or bytes. */
const MAX_SIZE = 2 ** 15;
/** A smaller size leaves the same remainder, so it is as ragged as the author's. */
const REMAINDER_MODULUS = 128;

/** The variables that the size of some allocation depends on. */
export function listAllocationSizes(execution: HostExecution): Set<Variable> {
  const variables = [...listDependencies(execution.allocations.flat())];
  return new Set(variables.filter(({ name, type }) => type !== "dim3" && !suggestsSetting(name)));
}

/**
 * The constants that the code of `calleeName` uses as sizes. If it also `takesSizes`, a constant
 * counts only if the author allocates by it.
 */
export function listSizeConstants(
  program: Program,
  execution: HostExecution,
  calleeName: string,
  takesSizes: boolean,
): Variable[] {
  const allocationSizes = listAllocationSizes(execution);
  const constants = [...program.listReachable([calleeName])].flatMap(({ names }) => names)
    .flatMap((name) => execution.findGlobal(name) ?? [])
    .filter((each) => each.constant && !suggestsSetting(each.name));
  const allocated = [...allocationSizes].filter((each) =>
    each.constant && constants.some((constant) => listDependencies([each]).has(constant))
  );
  if (!takesSizes) return allocated.length ? allocated : constants;
  const isUsed = ({ name }: FixedSize) => constants.some((each) => each.name === name);
  return toFixedSizes(program, allocated).some(isUsed) ? allocated : [];
}

/** Those of `variables` that have a size as their value, without the factors of another. */
export function toFixedSizes(program: Program, variables: Iterable<Variable>): FixedSize[] {
  const getValue = (variable: Variable) => evaluate([variable], program.parse) ?? 0;
  const isElementCount = ({ value = [] }: Variable) =>
    listVariables(value).filter(({ name }) => !suggestsSetting(name)).length > 1;
  const sizes = [...new Set(variables)].filter((each) =>
    !isElementCount(each) &&
    getValue(each) > 1 && getValue(each) <= MAX_SIZE
  );
  const isFactor = (variable: Variable) =>
    sizes.some((other) =>
      getValue(other) > getValue(variable) && listDependencies([other]).has(variable)
    );
  return sizes.filter((each) => !isFactor(each)).map((each) => {
    const value = getValue(each);
    const [literal] = [...listDependencies([each])]
      .filter((one) => one.initializer && one.value && !listVariables(one.value).length)
      .sort((x, y) => getValue(y) - getValue(x));
    const factor = literal && value / getValue(literal);
    const isScalable = Number.isInteger(factor) && REMAINDER_MODULUS % factor === 0;
    return {
      name: each.name,
      value,
      scaling: isScalable ? { variable: literal, factor } : undefined,
    };
  });
}

/** Edits the tree's copies so that each large fixed size is small. Returns the new values. */
export function scaleFixedSizes(
  program: Program,
  candidates: readonly Candidate[],
): Map<number, number> {
  const large = candidates.flatMap(({ fixedSizes }) => fixedSizes)
    .filter(({ value, scaling }) => value > MAX_UNSCALED_SIZE && scaling);
  const values = [...new Set(large.map(({ value }) => value))].sort((x, y) => x - y);
  const bases = values.length > 2 ? [128, 256, 384] : [256, 512];
  const scaled = new Map(values.map((value, rank) => [
    value,
    Math.min(value, bases[Math.min(rank, bases.length - 1)] + value % REMAINDER_MODULUS),
  ]));
  const edits = large.map(({ scaling, value }) =>
    [scaling!.variable, scaled.get(value)! / scaling!.factor] as const
  );
  for (const [{ name, constant, initializer }, value] of new Map(edits)) {
    const { file, line } = constant?.kind === "macro" ? constant : program.locate(initializer!);
    const text = file.edits.get(line) ?? file.lines[line - 1];
    const end = Math.max(0, text.search(new RegExp(`(?<=\\b${RegExp.escape(name)})\\b`)));
    const rest = constant?.kind === "macro"
      ? ` ${value}`
      : text.slice(end).replace(initializer!.text, String(value));
    file.edits.set(line, text.slice(0, end) + rest);
  }
  return scaled;
}

/** Whether the code has a number that may repeat a fixed size, and that scaling leaves as it is. */
export function hasSizeLiteral(program: Program, { callee }: Candidate): boolean {
  return program.listReachable([callee?.name ?? ""]).values().some(({ kind, node }) =>
    kind === "function" &&
    node.descendantsOfType("number_literal").some(({ text, parent }) =>
      parseInt(text) > MAX_UNSCALED_SIZE && parent?.type !== "launch_bounds"
    )
  );
}
