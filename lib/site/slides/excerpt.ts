/** The part of a long listing that a talk has time for. */
import type { Element } from "hast";
import { languageOf, linesOf, listing } from "../page/listings.ts";

const LINES = 16;

/** A kernel's work is in its inner loops, so these are the deepest lines, or the deepest added. */
export function innermostLines(pre: Element): Element {
  const [language, lines] = [languageOf(pre), linesOf(pre)];
  const indent = language === "diff" ? /^\+( *)\S/ : /^( *)\S/;
  const weights = lines.map((line) => {
    const depth = indent.exec(line)?.[1].length;
    // Any deeper line continues a long one.
    return depth === undefined ? 0 : depth > 12 ? 1 : 1 + depth ** 2;
  });
  const totals = weights.slice(0, Math.max(1, lines.length - LINES + 1))
    .map((_, first) => weights.slice(first, first + LINES).reduce((a, b) => a + b));
  const most = Math.max(...totals);
  const ties = [...totals.keys()].filter((first) => totals[first] === most);
  const first = ties[Math.floor(ties.length / 2)];
  return listing(language, lines.slice(first, first + LINES).join("\n").replace(/^\s*\n/, ""));
}
