// Signs that a call, taken out of its program, may not compute the whole product by itself. Such a
// call is still tried, but only a pass counts.
import type { CallSite, HostExecution } from "../cpp/call_sites.ts";
import type { FunctionDefinition, Program } from "../cpp/program.ts";
import { asVariable, type Expression, render, UnknownValueError } from "../cpp/symbolic.ts";
import { listOperands } from "./arguments.ts";
import type { Candidate } from "./candidate.ts";
import { isStride, suggestSize } from "./names.ts";
import { type Parameter, readSignature } from "./signature.ts";

const TIMER_NAME = /^(?:cudaEventRecord|chrono|clock|clock_gettime|gettimeofday|omp_get_wtime)$/;
const HARNESS_NAME = /^(?:cudaDeviceReset|rand|curand\w+|mt19937)$/;
export const LOOP_TYPES = ["for_statement", "while_statement", "do_statement"];

/** Integers that may be something other than m, n, k and their strides, such as an offset or a pitch. */
export function hasUnexplainedSizes({ sizes }: Pick<Candidate, "sizes">): boolean {
  const free = sizes.filter(({ name }) => !isStride(suggestSize(name)));
  return sizes.some(({ name, value }) => /pitch|offset/i.test(name) || value === 0) ||
    free.length > 3 && free.some(({ name }) => !suggestSize(name));
}

/** Whether the launch gets only part of a matrix, or depends on other work of its program. */
export function isPartOfLargerWork(
  program: Program,
  execution: HostExecution,
  site: CallSite,
  parameters: Parameter[],
): boolean {
  const operands = listOperands(parameters).map((each) =>
    site.arguments[parameters.indexOf(each)] ?? []
  );
  const variables = operands.map(asVariable);
  const hasOffset = (operand: Expression, index: number) =>
    operand.includes("+") || variables[index]?.name.includes("[") ||
    variables[index]?.value?.includes("+");
  // Such as a kernel that packs an operand, or that reduces partial products.
  const isOtherStage = ({ callee, caller, configuration, arguments: values }: CallSite) =>
    configuration && caller === site.caller &&
    listOperands(readSignature(program, callee)).length === 2 &&
    values.some((value) =>
      asVariable(value)?.type.endsWith("*") && variables.includes(asVariable(value))
    );
  return operands.some(hasOffset) || execution.sites.some(isOtherStage) ||
    site.history.some(({ name }) => name.startsWith("cudaMemcpyToSymbol"));
}

/** Whether a launcher with no α or β gives its kernel values for them that do not make C = AB. */
export function hasOwnScalars(
  program: Program,
  execution: HostExecution,
  launcher: FunctionDefinition,
): boolean {
  const readNumber = (value: Expression = []) => {
    try {
      return parseFloat(
        render(value, { replacements: new Map(), canName: () => false }).replace(
          /float|double|[()]/g,
          "",
        ),
      );
    } catch (error) {
      if (error instanceof UnknownValueError) return NaN;
      throw error;
    }
  };
  return execution.sites.filter(({ caller }) => caller === launcher).some((site) => {
    const [alpha = 1, beta = 0] = readSignature(program, site.callee)
      .flatMap(({ kind }, index) => kind === "scalar" ? [readNumber(site.arguments[index])] : []);
    return alpha !== 0 && (alpha !== 1 || beta !== 0);
  });
}

/** Whether a function makes its own inputs, or times many launches. Its launches are lifted out. */
export function isHarness(program: Program, launcher: FunctionDefinition): boolean {
  const names = [...program.listReachable([launcher.name])].flatMap((
    { references },
  ) => [...references]);
  const isRepeated = launcher.body.descendantsOfType(LOOP_TYPES).length > 0 ||
    program.listReachableKernels([launcher.name]).length > 1;
  return names.some((name) => HARNESS_NAME.test(name) || isRepeated && TIMER_NAME.test(name));
}
