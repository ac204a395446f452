import { structuredPatch } from "diff";

/** A unified diff. Changes of indentation alone do not count. */
export function unifiedDiff(before: string, after: string): string {
  const options = { context: 3, ignoreWhitespace: true };
  return structuredPatch("", "", before, after, "", "", options).hunks
    .map((hunk) => hunk.lines.join("\n")).join("\n@@\n");
}

/** Such as "12 lines added, 3 removed". */
export function diffSummary(diff: string): string {
  const count = (sign: string) => diff.split("\n").filter((line) => line[0] === sign).length;
  return `${count("+")} line${count("+") === 1 ? "" : "s"} added, ${count("-")} removed`;
}
