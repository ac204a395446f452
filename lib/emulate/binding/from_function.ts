// Candidates that call a host function, and the one for a call that the user wrote.
import { type Call, MATRIX_NAMES, splitLayout } from "../call.ts";
import type { CallSite, HostExecution } from "../cpp/call_sites.ts";
import { getField, getUnqualifiedName, listChildren } from "../cpp/parser.ts";
import { type FunctionDefinition, listNames, type Program } from "../cpp/program.ts";
import { createPlainCandidate } from "./adapter.ts";
import {
  bindParameters,
  instantiate,
  instantiateSite,
  listInitialization,
  renderExpression,
} from "./arguments.ts";
import type { Candidate } from "./candidate.ts";
import { hasOwnScalars, hasUnexplainedSizes } from "./doubts.ts";
import { listSizeConstants, toFixedSizes } from "./fixed_sizes.ts";
import { suggestsBatch } from "./names.ts";
import { hasSizes, listMatrices, type Parameter } from "./signature.ts";

/** Without a `site`, the call has the template arguments of an explicit instantiation, if any. */
export function callFunction(
  program: Program,
  execution: HostExecution,
  callee: FunctionDefinition,
  site?: CallSite,
): Candidate {
  const instance = site
    ? instantiateSite(program, site)
    : instantiate(program, callee, program.findInstantiation(callee.name));
  const { parameters, name } = instance;
  const isAuthorValue = (index: number) =>
    parameters[index].kind === "other" && !parameters[index].indirectionCount &&
    !suggestsBatch(parameters[index].name) && site?.arguments[index];
  const bound = bindParameters(
    instance,
    (index) => isAuthorValue(index) ? renderExpression(site!.arguments[index]) : undefined,
  );
  const constants = listSizeConstants(program, execution, callee.name, hasSizes(parameters));
  const isSettled = ({ kind, defaultValue }: Parameter, index: number) =>
    kind !== "other" || defaultValue || isAuthorValue(index);
  return {
    ...bound,
    origin: "launcher",
    fixedSizes: toFixedSizes(program, constants),
    isInitialized: site && listInitialization(instance, site),
    isExact: parameters.every(isSettled) && (bound.takesSizes || constants.length > 0) &&
      !hasUnexplainedSizes(bound) &&
      (parameters.some(({ kind }) => kind === "scalar") ||
        !hasOwnScalars(program, execution, callee)) &&
      listMatrices(parameters).length === bound.matrices.length,
    format: (slots) => name + bound.format(slots),
  };
}

/** The element types and fixed sizes are those of the functions that the statement calls. */
export function callAsGiven(program: Program, execution: HostExecution, call: Call): Candidate {
  const { code, isColumnMajor } = splitLayout(call.statement);
  const candidate = createPlainCandidate(code, call.line);
  const calls = program.parse(`void _() { ${code}; }`).descendantsOfType("call_expression");
  for (const node of calls) {
    const values = listChildren(getField(node, "arguments"));
    const target = getField(node, "function")!;
    const [callee] = program.findFunctions(getUnqualifiedName(target), values.length);
    if (!callee || values.length < MATRIX_NAMES.length) continue;
    const list = target.descendantsOfType("template_argument_list").at(0);
    const types = list && listChildren(list).map(({ text }) => text);
    const { parameters } = instantiate(program, callee, types);
    for (const [index, value] of values.entries()) {
      const parameter = parameters[index];
      const matrix = candidate.matrices.find(({ name }) => listNames(value).has(name));
      if (matrix && parameter.kind === "matrix") matrix.element = parameter.element;
      if (parameter.kind === "scalar") candidate.scalarElement = parameter.element;
    }
    const literals = values.filter((_, index) => parameters[index].kind === "size")
      .filter(({ type }) => type === "number_literal");
    candidate.callee = callee;
    candidate.fixedSizes = [
      ...toFixedSizes(
        program,
        listSizeConstants(program, execution, callee.name, hasSizes(parameters)),
      ),
      ...(/\b[MNK]\b/.test(code) ? [] : literals).map(({ text }) => ({
        name: "",
        value: parseInt(text),
      })),
    ];
  }
  const takesSizes = /\b[MNK]\b/.test(code);
  return {
    ...candidate,
    takesSizes,
    isExact: takesSizes || candidate.fixedSizes.length > 0,
    isColumnMajor,
    format: ({ matrices }) =>
      code.replace(/\b[ABC]\b/g, (name) => matrices["ABC".indexOf(name)].pointer),
  };
}
