// What each parameter of a kernel or a launcher can receive.
import type { Element } from "../call.ts";
import type { Declarator, FunctionDefinition, Program } from "../cpp/program.ts";
import { suggestExtent, suggestScalar, suggestSize, suggestsSetting } from "./names.ts";

export type Parameter =
  & Declarator
  & (
    | { kind: "matrix"; element: Element; cast?: string; fields?: Declarator[] }
    | { kind: "scalar"; element: Element; scalar: "alpha" | "beta" }
    | { kind: "size" | "stream" | "handle" | "other" }
  );

export type MatrixParameter = Extract<Parameter, { kind: "matrix" }>;

const ELEMENT_TYPES: [RegExp, Element][] = [
  [/^float[24]?$/, "float"],
  [/^(?:__nv_|__)?half2?$/, "__half"],
  [/^(?:__)?nv_bfloat162?$/, "__nv_bfloat16"],
  [/^double2?$/, "double"],
];
const INTEGER_TYPE =
  /^(?:std::)?(?:u?int(?:\d+_t)?|s?size_t|ptrdiff_t|ulong)$|\b(?:unsigned|long|short)\b/;

/** `types` has the argument of each of the function's type parameters. */
export function readSignature(
  program: Program,
  { parameters, templateParameters }: FunctionDefinition,
  types: ReadonlyMap<string, string> = new Map(),
): Parameter[] {
  const resolve = (declared: Declarator) => {
    const isGeneric = templateParameters.some(({ name }) => name === declared.baseType);
    const baseType = isGeneric ? types.get(declared.baseType) ?? "float" : declared.baseType;
    const resolved = program.resolveType({ ...declared, baseType });
    const element = ELEMENT_TYPES.find(([pattern]) => pattern.test(resolved.baseType))?.[1];
    return { ...resolved, type: declared.type.replace(declared.baseType, baseType), element };
  };
  const values = parameters.map(resolve).filter(({ indirectionCount }) => !indirectionCount);
  const integers = values.filter(({ baseType }) => INTEGER_TYPE.test(baseType));
  // Three integers are m, n and k, and a lone one is the size, even if a block depends on it.
  const hasOtherSizes = values.some(({ baseType }) => program.listFields(baseType).length > 0) ||
    integers.length !== 3 && integers.some(({ isInBlockSize }) => !isInBlockSize);
  let scalarCount = 0;
  return parameters.map(resolve).map(({ element, ...parameter }): Parameter => {
    const { name, baseType, indirectionCount, type } = parameter;
    const scalar = suggestScalar(name);
    if (element && indirectionCount <= (scalar ? 1 : 0) && ++scalarCount <= 2) {
      return {
        ...parameter,
        kind: "scalar",
        element,
        scalar: scalar ?? (scalarCount > 1 ? "beta" : "alpha"),
      };
    }
    if (element && indirectionCount === 1) {
      const cast = /(?:[^1]2|[^6]4|162)$/.test(baseType) ? `${baseType}*` : undefined;
      return { ...parameter, kind: "matrix", element, cast };
    }
    if (element && indirectionCount === 2 && type.includes("[") && !/\*\s*\[/.test(type)) {
      // A call has its own M, N and K, so a constant of that name is written as its value.
      const extent = type.slice(type.lastIndexOf("[")).replace(
        /\b[MNK]\b/g,
        (name) => program.findValueText(name) ?? name,
      );
      const cast = `${baseType}(*)${extent}`;
      return { ...parameter, kind: "matrix", element, cast };
    }
    if (indirectionCount > 0) return { ...parameter, kind: "other" };
    if (baseType === "cudaStream_t") return { ...parameter, kind: "stream" };
    if (/^cublas\w*Handle_t$/.test(baseType)) return { ...parameter, kind: "handle" };
    if (INTEGER_TYPE.test(baseType)) {
      const isBlockSetting = parameter.isInBlockSize && !suggestSize(name) && hasOtherSizes;
      return { ...parameter, kind: isBlockSetting || suggestsSetting(name) ? "other" : "size" };
    }
    const fields = program.listFields(baseType).map(resolve);
    const pointers = fields.filter((field) => field.indirectionCount > 0);
    const isMatrix = pointers.length === 1 && pointers[0].element &&
      fields.every((field) => field.indirectionCount || suggestExtent(field.name));
    return isMatrix
      ? { ...parameter, kind: "matrix", element: pointers[0].element!, fields }
      : { ...parameter, kind: "other" };
  });
}

export const listMatrices = (parameters: Parameter[]): MatrixParameter[] =>
  parameters.filter((parameter) => parameter.kind === "matrix");

export const hasSizes = (parameters: Parameter[]): boolean =>
  parameters.some((each) => each.kind === "size" || each.kind === "matrix" && each.fields);
