/** The lines that say where a figure comes from, as lib/notebook/evidence.ts words them. */
import type { Element } from "hast";
import { wordsOf } from "./tree.ts";

const STORED = /^(?:(From an earlier run)|Recorded, not measured here)[^:]*: (.*)$/;
const LIVE = /^Measured as this notebook ran\b/;
const LATER = " The same holds for this page's later figures, unless they say otherwise.";

function isOrigin(block: Element): boolean {
  return block.tagName === "p" && [STORED, LIVE].some((start) => start.test(wordsOf(block)));
}

/**
 * In a notebook each output names its origin, since each can be run again alone. A page names the
 * first stored run once, and briefly marks the figures that are not from it.
 */
export function withOriginOnce(blocks: Element[]): Element[] {
  const origins = blocks.filter(isOrigin);
  for (const { properties } of origins) properties.className = ["origin"];
  const [first, ...later] = origins.filter((block) => STORED.test(wordsOf(block)));
  const repeats = later.filter((block) => wordsOf(block) === wordsOf(first));
  for (const block of later) {
    const [, isEarlier, run] = STORED.exec(wordsOf(block))!;
    block.children = [{ type: "text", value: `${isEarlier ? "Measured" : "Recorded"} on ${run}` }];
  }
  if (repeats.length) first.children.push({ type: "text", value: LATER });
  return blocks.filter((block) => !repeats.includes(block));
}
