// One way to call a file, with slots for what the source leaves open.
import {
  type Element,
  markColumnMajor,
  MATRIX_NAMES,
  type MatrixName,
  type SizeName,
} from "../call.ts";
import type { FunctionDefinition } from "../cpp/program.ts";
import type { Variable } from "../cpp/symbolic.ts";
import { getExtentName } from "./names.ts";

export interface MatrixText {
  pointer: string;
  rows: string;
  cols: string;
  stride: string;
}

/** The text that stands in each slot. `integers` are the sizes, and then any launch geometry. */
export interface SlotText {
  matrices: MatrixText[];
  integers: string[];
}

/** A size that the source fixes. */
export interface FixedSize {
  name: string;
  value: number;
  /** Set if the size is `factor` times a variable whose value can be made smaller. */
  scaling?: { variable: Variable; factor: number };
}

export interface Candidate {
  /** A call that the user wrote, a host function, a launch lifted out of one, or a guessed launch. */
  origin: "given" | "launcher" | "launch" | "guess";
  callee?: FunctionDefinition;
  /** The function that a launch was lifted out of, and the line of the launch or the given call. */
  caller?: FunctionDefinition;
  line?: number;
  matrices: { name: string; element: Element; isConst: boolean }[];
  /** `value` is the author's. */
  sizes: { name: string; value?: number }[];
  /** Whether any size reaches its callee. */
  takesSizes: boolean;
  scalarElement: Element;
  /** Empty if it takes any size. */
  fixedSizes: FixedSize[];
  /** Whether the call is the author's in full. If not, only a pass counts. */
  isExact: boolean;
  /** For each matrix, whether the author's code fills it before the call, where that is known. */
  isInitialized?: (boolean | undefined)[];
  /** For A, B and C, as a given call marks them. */
  isColumnMajor?: boolean[];
  /** For a guess: the dimensions of its grid, and the blocks to try. */
  geometry?: { gridRank: 1 | 2; blocks: [x: number, y: number][] };
  format(slots: SlotText): string;
}

/** What goes into a candidate's slots, and how its matrices are stored. */
export interface Binding {
  matrices: MatrixName[];
  integers: (SizeName | number)[];
  /** For A, B and C. */
  isColumnMajor: boolean[];
  usesHostPointers: boolean;
  zeroesOutput: boolean;
}

/** The element types of A, B and C. */
export function listElements({ matrices }: Candidate, binding: Binding): Element[] {
  return MATRIX_NAMES.map((name) => matrices[binding.matrices.indexOf(name)]?.element ?? "float");
}

/** The statement of a `// call:` line. */
export function formatCall(candidate: Candidate, binding: Binding): string {
  const statement = candidate.format({
    integers: binding.integers.map(String),
    matrices: binding.matrices.map((name) => ({
      pointer: binding.isColumnMajor[MATRIX_NAMES.indexOf(name)] ? markColumnMajor(name) : name,
      rows: getExtentName(name, "rows"),
      cols: getExtentName(name, "cols"),
      stride: getExtentName(name, "stride"),
    })),
  });
  const fill = binding.usesHostPointers ? "memset" : "cudaMemset";
  return binding.zeroesOutput ? `${fill}(C, 0, sizeof *C * M * N); ${statement}` : statement;
}
