// The error bounds that a kernel's element types and instructions entitle it to.
import type { Element } from "../../emulate/call.ts";
import type { Features } from "../../emulate/compile.ts";
import type { Source } from "../../emulate/source.ts";
import type { Gate } from "../../native/rungs.ts";

const GATES_BY_ELEMENT: Partial<Record<Element, [operand: Gate, result: Gate]>> = {
  __half: ["fp16", "fp16-accumulate"],
  __nv_bfloat16: ["bf16", "bf16-accumulate"],
};
const GATES_BY_WIDTH: Gate[] = [
  "fp32",
  "tf32",
  "fp16",
  "bf16",
  "fp16-accumulate",
  "bf16-accumulate",
];

/** The tightest bound that A, B and C of these types can meet, then the looser ones that it may need. */
export function listGates(
  source: Source,
  [a, b, c]: Element[],
  { reducedGates }: Features,
): Gate[] {
  const needed = [GATES_BY_ELEMENT[a]?.[0], GATES_BY_ELEMENT[b]?.[0], GATES_BY_ELEMENT[c]?.[1]];
  const first = GATES_BY_WIDTH.findLast((gate) => gate === source.gate || needed.includes(gate))!;
  const looser = GATES_BY_WIDTH.slice(GATES_BY_WIDTH.indexOf(first) + 1);
  return [first, ...source.imitates ? [] : looser.filter((gate) => reducedGates.includes(gate))];
}
