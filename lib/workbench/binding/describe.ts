// A binding in words, or why there is none.
import type { Analysis } from "../../emulate/binding/analysis.ts";
import {
  type Binding,
  type Candidate,
  formatCall,
  listElements,
} from "../../emulate/binding/candidate.ts";
import { suggestSize } from "../../emulate/binding/names.ts";
import type { Target } from "../../emulate/binding/targets.ts";
import { MATRIX_NAMES } from "../../emulate/call.ts";
import type { Probed } from "./prober.ts";

const NAME_LIST = new Intl.ListFormat("en-GB");
const TYPE_NAMES = { float: "FP32", __half: "FP16", __nv_bfloat16: "BF16", double: "FP64" };

/** Such as "A and B are FP16." */
function describeMatrices(isSelected: boolean[], property: string): string | false {
  const names = MATRIX_NAMES.filter((_, index) => isSelected[index]);
  return names.length > 0 &&
    `${NAME_LIST.format(names)} ${names.length > 1 ? "are" : "is"} ${property}.`;
}

export function describeBinding(
  candidate: Candidate,
  binding: Binding,
  { tree }: Analysis,
): string[] {
  const { origin, caller, callee, line, sizes } = candidate;
  const elements = listElements(candidate, binding);
  const renamed = sizes.map(({ name }, index) => ({ name, size: binding.integers[index] }))
    .filter(({ name, size }) => /^[mnk]$/i.test(name) && suggestSize(name) !== size);
  const isConverted = binding.usesHostPointers || elements.some((each) => each !== "float") ||
    new Set(binding.isColumnMajor).size > 1;
  const sentences = [
    origin === "launch" && `The launch is that of ${caller!.file.name}:${line}.`,
    origin === "launcher" && callee!.file !== tree.primary &&
    `The launcher is that of ${callee!.file.name}:${callee!.line}.`,
    origin === "guess" &&
    "No launch of its author's could be used, so this one was found by trial.",
    renamed.length > 0 && sizes.length > 2 &&
    `With A as M×K and B as K×N, ${
      NAME_LIST.format(renamed.map(({ name, size }) => `its ${name} is ${size}`))
    }.`,
    describeMatrices(binding.isColumnMajor, "column-major"),
    ...[...new Set(elements)].filter((each) => each !== "float").map((element) =>
      describeMatrices(elements.map((each) => each === element), TYPE_NAMES[element])
    ),
    binding.usesHostPointers && "It takes pointers to host memory.",
    binding.zeroesOutput && "It adds to C, so C is zeroed first.",
    isConverted && "A time on a GPU includes converting or copying the matrices for it.",
  ].filter(Boolean);
  return sentences.length ? [sentences.join(" ")] : [];
}

/** Why no verdict can rest on the call, and the line that would give one. */
export function describeUnbound({ name }: Target, candidate?: Candidate, probed?: Probed): string {
  const advice = "A is M×K, B is K×N and C is M×N. To say how it is called, add a line such as:";
  if (!candidate || !probed) {
    return `No way to call ${name} as a matrix product was found: a product has three matrices of float, double, half or ` +
      `bfloat16, a loop, and values for its other parameters. ${advice}\n// call: solve(A, B, C, M, N, K)`;
  }
  const line = `// call: ${formatCall(candidate, probed.binding)}`;
  if (probed.alternative) {
    const { isColumnMajor, zeroesOutput } = probed.alternative;
    const condition = zeroesOutput
      ? "C starts as zeros."
      : describeMatrices(isColumnMajor, "column-major");
    return `${name} gives the product only if ${condition} If that is meant, add this line:\n` +
      `// call: ${formatCall(candidate, probed.alternative)}\n` +
      `If it is not, it is a mistake, and this line has it judged as one:\n${line}`;
  }
  const cause = candidate.origin === "guess"
    ? `No launch of ${name} was found, and a failure under a guessed one is not the kernel's.`
    : `The probes did not show that ${name} is meant to give C = AB under this call.`;
  return `${cause} ${advice}\n${line}`;
}
