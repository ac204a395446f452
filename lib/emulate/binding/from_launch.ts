// Lifts the author's `<<<…>>>` out of a function that cannot be called, such as `main`.
import type { CallSite, HostExecution } from "../cpp/call_sites.ts";
import type { Program } from "../cpp/program.ts";
import {
  asVariable,
  evaluate,
  type Expression,
  listDependencies,
  type Variable,
} from "../cpp/symbolic.ts";
import {
  bindParameters,
  instantiateSite,
  listInitialization,
  renderExpression,
} from "./arguments.ts";
import type { Candidate, SlotText } from "./candidate.ts";
import { hasUnexplainedSizes, isPartOfLargerWork } from "./doubts.ts";
import { listAllocationSizes, listSizeConstants, toFixedSizes } from "./fixed_sizes.ts";
import { suggestsBatch, suggestSize, suggestsSetting, suggestsSmCount } from "./names.ts";
import { hasSizes } from "./signature.ts";

/** Any count serves a persistent kernel. This is an H100's. */
const SM_COUNT = "132";

const isUnknown = ({ value, type }: Variable) => !value && type !== "dim3";

/** The variables that hold the problem's sizes: those that the kernel gets, and those in its grid. */
function findSizeVariables(
  sizeArguments: Expression[],
  [grid, block]: Expression[],
  allocationSizes: Set<Variable>,
): Variable[] {
  const passed = new Set(sizeArguments.flatMap((each) => asVariable(each) ?? []));
  const isPassed = (variable: Variable) => passed.has(variable);
  const inBlock = listDependencies(block, isPassed);
  const isSize = (variable: Variable) =>
    !inBlock.has(variable) && !suggestsSetting(variable.name) && !suggestsSmCount(variable.name) &&
    (allocationSizes.has(variable) || isUnknown(variable));
  const others = [...listDependencies([...grid, ...sizeArguments.flat()], isPassed)].filter((
    each,
  ) =>
    !isPassed(each) && isSize(each) &&
    !listDependencies(each.value ?? []).values().some((one) => isPassed(one) || isSize(one))
  );
  const all = [...passed, ...others];
  // After `int m = size`, m is no size of its own if the launch also uses `size`. Nor is `count`
  // after `int count = m * n`.
  const isAlias = (variable: Variable): boolean => {
    const source = asVariable(variable.value);
    return Boolean(source && (all.includes(source) || isAlias(source)));
  };
  const isDerived = ({ name, value = [] }: Variable) =>
    (suggestSize(name) ? others : all).some((other) => listDependencies(value).has(other));
  return all.filter((each) => !isAlias(each) && !isDerived(each));
}

/** Throws an UnknownValueError if the launch depends on a setting that is read at run time. */
export function liftLaunch(program: Program, execution: HostExecution, site: CallSite): Candidate {
  const { callee, caller, line, history, templateArguments = [] } = site;
  const instance = instantiateSite(program, site);
  const { parameters } = instance;
  const configuration = site.configuration!.slice(0, 3);
  const [grid, block] = configuration;
  const allocationSizes = listAllocationSizes(execution);
  const sizeArguments = site.arguments.filter((_, index) => parameters[index].kind === "size");
  const sizes = findSizeVariables(sizeArguments, configuration, allocationSizes);
  const dependsOnSize = (expression: Expression) =>
    sizes.some((size) => listDependencies(expression).has(size));

  const takesSizes = hasSizes(instance.parameters);
  const pinned = new Set([
    ...listSizeConstants(program, execution, callee.name, takesSizes),
    ...listDependencies(templateArguments.flat()).intersection(allocationSizes),
  ]);
  const knownSizes = toFixedSizes(program, [...pinned, ...sizes]);
  const isPinned = knownSizes.some(({ name }) =>
    pinned.values().some((each) => each.name === name)
  );
  const hasGridStrideLoop = program.listReachable([callee.name]).values()
    .some(({ references }) => references.has("gridDim"));
  const literals = sizeArguments.filter((each) => !dependsOnSize(each));
  const isScalable = literals.length === 0 && (dependsOnSize(grid) || hasGridStrideLoop);
  const isFixed = isPinned || !isScalable || dependsOnSize(block);
  const fixedSizes = [
    ...knownSizes,
    ...literals.map((each) => ({ name: "", value: evaluate(each, program.parse) ?? 0 })),
  ].filter(({ value }) => isFixed && value > 1)
    .map((each) => isScalable && !dependsOnSize(block) ? each : { ...each, scaling: undefined });

  const renderWith = (expression: Expression, { integers }: SlotText) => {
    const variables = [...listDependencies(expression)];
    const smCounts = variables.filter(({ name }) => suggestsSmCount(name));
    return renderExpression(
      expression,
      new Map([
        ...smCounts.filter(isUnknown).map((each) => [each, SM_COUNT] as const),
        ...variables.filter(({ name }) => suggestsBatch(name)).map((each) => [each, "1"] as const),
        ...sizes.map((size, index) => [size, integers[index]] as const),
      ]),
    );
  };
  const bound = bindParameters(instance, (index, slots) => {
    const isPointer = parameters[index].indirectionCount > 0;
    return site.arguments[index] && !isPointer
      ? renderWith(site.arguments[index], slots)
      : undefined;
  });
  const hasSharedLimit = history.some(({ name }) => name === "cudaFuncSetAttribute");
  const namedSizes = sizes.map((size) => ({
    name: parameters[site.arguments.findIndex((each) => asVariable(each) === size)]?.name ??
      size.name,
    value: evaluate([size], program.parse),
  }));
  return {
    ...bound,
    ...{ origin: "launch", caller, line, fixedSizes },
    sizes: namedSizes,
    isInitialized: listInitialization(instance, site),
    isExact: (takesSizes || fixedSizes.length > 0) && !hasUnexplainedSizes({ sizes: namedSizes }) &&
      parameters.filter((each) => each.indirectionCount && each.kind !== "scalar").length <=
        bound.matrices.length &&
      !isPartOfLargerWork(program, execution, site, parameters),
    format: (slots) => {
      const texts = configuration.map((each) => renderWith(each, slots));
      if (texts[2] === "0") texts.pop();
      const limit = hasSharedLimit && texts[2]
        ? `cudaFuncSetAttribute(${instance.name}, cudaFuncAttributeMaxDynamicSharedMemorySize, ${
          texts[2]
        }); `
        : "";
      return `${limit}${instance.name}<<<${texts.join(", ")}>>>${bound.format(slots)}`;
    },
  };
}
