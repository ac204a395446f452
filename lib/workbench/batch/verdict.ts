// What became of one file among many.
import { clip } from "../../base/names.ts";
import type { Attempt } from "../attempt.ts";
import type { Block } from "../blocks.ts";
import { CAUSES } from "../judge/causes.ts";
import { LEVELS } from "../judge/levels.ts";
import { describeAttempt, describeExtent } from "../report.ts";

const UNJUDGED = {
  "missing": "no file",
  "unusable": "cannot be used",
  "time-limit": "over the time limit",
  "memory-limit": "over the memory limit",
  "crashed": "crashed",
  "pending": "a failure of this machine",
} as const;

/** A file on which no attempt ran to its end. */
export interface Unjudged {
  status: keyof typeof UNJUDGED;
  reason: string;
}

export type Judged = Attempt | Unjudged;

export function attemptOf(judged: Judged): Attempt | undefined {
  return "source" in judged ? judged : undefined;
}

/** A few words, such as "wrong: ragged edge". */
export function verdictWords(judged: Judged): string {
  if ("reason" in judged) return UNJUDGED[judged.status];
  const { status, failure } = judged;
  if (status === "compile-error") return "does not compile";
  if (status === "unchecked") return "not checked";
  if (failure) return `wrong: ${CAUSES[failure.cause][0]}`;
  return `correct${describeExtent(judged)}`;
}

const MOST_DETAIL = 300;

/** One line on why it is not right, or passes no further level, or lacks its technique. */
export function verdictDetail(judged: Judged): string {
  const detail = (): string => {
    if ("reason" in judged) return judged.reason;
    const { status, failure, next, technique, diagnostics: [first], notes } = judged;
    if (status === "compile-error") {
      const location = first.line && `Line ${first.line}${first.file ? ` of ${first.file}` : ""}: `;
      return `${location || ""}${first.message}`;
    }
    if (status === "unchecked") return notes.join(" ");
    const kernel = judged.kernels
      ? `${judged.kernel}, one of ${judged.kernels.length} kernels. `
      : "";
    if (failure) return `${kernel}At ${failure.problem}: ${failure.evidence}`;
    return [
      technique?.missing?.evidence,
      next && `The next level, ${LEVELS[next.level].title}, stops at: ${CAUSES[next.cause][0]}.`,
    ].filter(Boolean).join(" ");
  };
  return clip(detail().replace(/[\s\p{Cc}]+/gu, " "), MOST_DETAIL);
}

export function describeJudged(judged: Judged): Block[] {
  if ("source" in judged) return describeAttempt(judged);
  return [
    { prose: `Not judged: ${verdictWords(judged)}.`, lead: true },
    { prose: judged.reason },
  ];
}
