/** What the speaker says to each slide. */
import type { Element } from "hast";
import { h } from "hastscript";
import { hasClass, wordsOf } from "../page/tree.ts";
import type { Layout } from "./paginate.ts";

const startsTopic = ({ spans }: Layout) => spans[0].unit.kind === "heading";

/**
 * The lesson's words in full, and the next topic. A slide with no words of its own, such as a
 * listing, has those that led up to it, or at the start of a topic those that follow.
 */
export function notesOf(layouts: readonly Layout[]): Element[][] {
  const own = layouts.map(({ spans }) => spans.flatMap(({ unit }) => unit.notes));
  const words = own.map((notes) => notes.filter((note) => !hasClass(note, "origin")));
  const nearestWords = (i: number) => {
    const start = Math.max(0, layouts.slice(0, i + 1).findLastIndex(startsTopic));
    const last = (from: number) => words.slice(from, i).findLast(({ length }) => length)?.slice(-2);
    return last(start) ?? words.slice(i).find(({ length }) => length)?.slice(0, 2) ?? last(0) ?? [];
  };
  return layouts.map((_, i) => {
    const topic = layouts.slice(i + 1).find(startsTopic)?.spans[0].unit.show(0, 1);
    const next = topic ? [h("p.next", h("i", `Next: ${wordsOf(topic)}`))] : [];
    return [...words[i].length ? [] : nearestWords(i), ...own[i], ...next];
  });
}
