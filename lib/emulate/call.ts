// The statement with which a file that was not written for us is called.
import { InvalidArgumentError } from "../base/errors.ts";
import type { Shape } from "../base/shapes.ts";

export const MATRIX_NAMES = ["A", "B", "C"] as const;
export const SIZE_NAMES = ["M", "N", "K", "lda", "ldb", "ldc"] as const;
/** The names that a call may use. */
export const ARGUMENTS = [
  ...["M", "N", "K", "alpha", "A", "B", "beta", "C", "lda", "ldb", "ldc", "stream"],
] as const;
export type Argument = typeof ARGUMENTS[number];
export type MatrixName = typeof MATRIX_NAMES[number];
export type SizeName = typeof SIZE_NAMES[number];

/** In the order of `Element` in native/guest/binding.h. */
export const ELEMENTS = ["float", "__half", "__nv_bfloat16", "double"] as const;
export type Element = typeof ELEMENTS[number];

export interface Call {
  /** One C++ statement over the ARGUMENTS. `column_major(B)` is B, stored by columns. */
  statement: string;
  /** The user's line that gives it. */
  line?: number;
  /** The only shape that the source takes. */
  fixedShape?: Shape;
}

export function takes({ statement }: Call, argument: Argument): boolean {
  return new RegExp(`\\b${argument}\\b`).test(statement);
}

export const markColumnMajor = (name: string): string => `column_major(${name})`;

/** The statement as C++, and for each of A, B and C whether it was marked as column-major. */
export function splitLayout(statement: string): { code: string; isColumnMajor: boolean[] } {
  const marked = new Set<string>();
  const code = statement.replace(/\bcolumn_major\(\s*([ABC])\s*\)/g, (_, name) => {
    marked.add(name);
    return name;
  });
  return { code, isColumnMajor: MATRIX_NAMES.map((name) => marked.has(name)) };
}

export function checkCall(call: Call, fileName: string): void {
  const matrix = MATRIX_NAMES.find((name) => !takes(call, name));
  if (!matrix) return;
  throw new InvalidArgumentError(
    `the call of ${fileName} does not use ${matrix}. ` +
      `The names that it may use are ${ARGUMENTS.join(" ")}`,
  );
}
