/** Paragraphs as the points of a slide. */
import type { Element, ElementContent } from "hast";
import { select } from "hast-util-select";
import { toString } from "hast-util-to-string";
import { h } from "hastscript";
import { wordsOf } from "../page/tree.ts";

const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });

/** No sentence ends inside a link, code or a formula, so one letter stands for each. */
function standIn(node: ElementContent): string {
  if (node.type === "text") return node.value.replace(/\s/g, " ");
  return /[a-z][.?]$/.test(toString(node)) ? "x." : "X";
}

/** Each sentence as a `span`. */
export function sentencesOf({ children }: Element): Element[] {
  const texts = children.map(standIn);
  // The rungs' names start sentences, though they have no capital.
  const whole = texts.join("").replace(/\bv(?=\d)/g, "V");
  const starts = [...segmenter.segment(whole)].map(({ index }) => index);
  const sentences = starts.map(() => h("span"));
  let at = 0;
  for (const [i, node] of children.entries()) {
    const end = at + texts[i].length;
    for (const [s, start] of starts.entries()) {
      const [from, to] = [Math.max(start, at), Math.min(starts[s + 1] ?? Infinity, end)];
      if (from >= to) continue;
      if (node.type === "text") {
        sentences[s].children.push({ type: "text", value: texts[i].slice(from - at, to - at) });
      } else if (from === at) sentences[s].children.push(node);
    }
    at = end;
  }
  return sentences.filter((sentence) => wordsOf(sentence) || select("img", sentence));
}

/** More of one paragraph than this is for the speaker to say. */
const MOST_CHARACTERS = 360;

/** The opening sentences, as far as the last that has bold words or leads into what follows. */
export function gist(sentences: Element[]): Element[] {
  let length = 0;
  const needed = sentences.map((sentence) => {
    const words = wordsOf(sentence);
    length += words.length;
    return length <= MOST_CHARACTERS || !!select("strong", sentence) || !/[.?!)”"]$/.test(words);
  });
  return sentences.slice(0, Math.max(2, needed.lastIndexOf(true) + 1));
}
