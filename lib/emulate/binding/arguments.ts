// Fills a callee's parameters with slots, and with the author's own values where they are settings.
import { ARGUMENTS } from "../call.ts";
import type { CallSite } from "../cpp/call_sites.ts";
import type { FunctionDefinition, Program } from "../cpp/program.ts";
import {
  asVariable,
  type Expression,
  render,
  UnknownValueError,
  type Variable,
} from "../cpp/symbolic.ts";
import type { Candidate, MatrixText, SlotText } from "./candidate.ts";
import { splitWords, suggestExtent, suggestMatrix, suggestsBatch } from "./names.ts";
import {
  hasSizes,
  listMatrices,
  type MatrixParameter,
  type Parameter,
  readSignature,
} from "./signature.ts";

/** A constant whose name a call uses for something else is written as its value. */
const canName = (name: string) => !(ARGUMENTS as readonly string[]).includes(name);

export const renderExpression = (
  expression: Expression,
  replacements = new Map<Variable, string>(),
): string => render(expression, { replacements, canName });

/** A function with its template arguments. */
export interface Instance {
  callee: FunctionDefinition;
  /** Such as "tiled<float, 32>". */
  name: string;
  parameters: Parameter[];
}

/** `templateArguments` are text. Those left out are deduced from the `site`, or else are float. */
export function instantiate(
  program: Program,
  callee: FunctionDefinition,
  templateArguments: string[] | undefined,
  site?: CallSite,
): Instance {
  const types = new Map(callee.templateParameters.map(({ name, defaultValue }, index) => {
    const position = callee.parameters.findIndex(({ baseType }) => baseType === name);
    const deduced = asVariable(site?.arguments[position])?.type.replace("*", "");
    const isConcrete = deduced && /float|half|double|int/.test(deduced);
    return [
      name,
      templateArguments?.[index] ?? (isConcrete ? deduced : defaultValue?.text ?? "float"),
    ];
  }));
  const name = callee.qualifiedName +
    (templateArguments ? `<${templateArguments.join(", ")}>` : "");
  return { callee, name, parameters: readSignature(program, callee, types) };
}

export function instantiateSite(program: Program, site: CallSite): Instance {
  const templateArguments = site.templateArguments?.map((each) => renderExpression(each));
  return instantiate(program, site.callee, templateArguments, site);
}

/** The operands. Of four, the last is one only as the D of D = αAB + βC. */
export function listOperands(parameters: Parameter[]): MatrixParameter[] {
  const matrices = listMatrices(parameters);
  if (matrices.length <= 3) return matrices;
  const names = matrices.map(({ name }) => suggestMatrix(name) ?? splitWords(name).at(-1));
  if (names.join() === "A,B,C,d") return matrices;
  const others = matrices.filter(({ name }) => !/bias|workspace|scratch|te?mp/i.test(name));
  return others.length === 3 ? others : [];
}

function formatMatrix({ cast, fields, baseType }: MatrixParameter, text: MatrixText): string {
  if (!fields) return cast ? `(${cast})${text.pointer}` : text.pointer;
  const values = fields.map((field) =>
    field.indirectionCount
      ? text.pointer
      : (field.baseType === "int" ? "" : `(${field.baseType})`) + text[suggestExtent(field.name)!]
  );
  return `${baseType}{${values.join(", ")}}`;
}

/** A value for a setting that no call of the author's shows. */
function guessSetting({ name, baseType, indirectionCount }: Parameter): string {
  if (indirectionCount) return "nullptr";
  if (baseType === "bool") return "false";
  if (suggestsBatch(name) || /split/i.test(name)) return "1";
  throw new UnknownValueError(`nothing shows a value for the parameter ${name}`);
}

/**
 * The parts of a candidate that follow from its callee's parameters. `formatOther` gives the text
 * for a size or a setting, or undefined to use the size's own slot or to guess the setting.
 */
export function bindParameters(
  { parameters, callee }: Instance,
  formatOther: (index: number, slots: SlotText) => string | undefined = () => undefined,
): Pick<Candidate, "callee" | "matrices" | "sizes" | "takesSizes" | "scalarElement" | "format"> {
  const operands = listOperands(parameters);
  const sizes = parameters.filter(({ kind }) => kind === "size");
  const format = (slots: SlotText) => {
    const texts = parameters.map((parameter, index) => {
      if (parameter.kind === "matrix") {
        const slot = operands.indexOf(parameter);
        return slot < 0 ? "nullptr" : formatMatrix(parameter, slots.matrices[slot]);
      }
      if (parameter.kind === "scalar") {
        return (parameter.indirectionCount ? "&" : "") + parameter.scalar;
      }
      if (parameter.kind === "stream") return "stream";
      if (parameter.kind === "handle") return "nullptr";
      return formatOther(index, slots) ??
        (parameter.kind === "size"
          ? slots.integers[sizes.indexOf(parameter)]
          : parameter.defaultValue?.text ?? guessSetting(parameter));
    });
    while (texts.length && texts.at(-1) === parameters[texts.length - 1].defaultValue?.text) {
      texts.pop();
    }
    return `(${texts.join(", ")})`;
  };
  return {
    callee,
    matrices: operands.map(({ name, element, isConst }) => ({ name, element, isConst })),
    sizes: sizes.map(({ name }) => ({ name })),
    takesSizes: hasSizes(parameters),
    scalarElement: parameters.find((each) => each.kind === "scalar")?.element ?? "float",
    format,
  };
}

/**
 * For each matrix, whether a memset or a copy has written it before the call at `site`. Undefined
 * for one that cudaMalloc did not make, such as a host array or a tensor.
 */
export function listInitialization(
  { parameters }: Instance,
  site: CallSite,
): (boolean | undefined)[] {
  return listOperands(parameters).map((operand) => {
    const variable = asVariable(site.arguments[parameters.indexOf(operand)]);
    const names = site.history.filter((call) =>
      variable && asVariable(call.arguments[0]) === variable
    )
      .map(({ name }) => name);
    if (names.some((name) => /^cuda(?:Mem(?:set|cpy)|MallocManaged)/.test(name))) return true;
    return names.includes("cudaMalloc") ? false : undefined;
  });
}
