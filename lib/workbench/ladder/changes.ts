// What changed from one step to the next.
import { createTwoFilesPatch } from "diff";
import { normalizeSource } from "../../emulate/saved_text.ts";
import type { Step } from "./steps.ts";

/** A step's own code: the headers that it does not share with `other`, and then its file. */
export function codeOf({ file }: Step, other?: Step): string {
  const headers = [...file?.headers ?? []].filter(([name]) => !other?.file?.headers.has(name));
  return [...headers.map(([, text]) => text), file?.text ?? ""]
    .map((text) => `${normalizeSource(text).trimEnd()}\n`).join("");
}

/** As `diff -u` writes it. */
export function patchOf(parent: Step, step: Step): string {
  return createTwoFilesPatch(parent.name, step.name, codeOf(parent, step), codeOf(step, parent));
}

/** Beyond this a diff teaches nothing, and finding it is slow. */
const MOST_LINES = 3000;

export const isShowable = (code: string): boolean => code.split("\n").length <= MOST_LINES;

/** The step that it is shown as a change of, if there is one. */
export function changedFrom(step: Step): Step | undefined {
  const { file, parent } = step;
  return file && parent && [codeOf(step, parent), codeOf(parent, step)].every(isShowable)
    ? parent
    : undefined;
}
