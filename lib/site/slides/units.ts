/** Text, tables, listings and pictures, in parts between which a new slide can start. */
import type { Element } from "hast";
import { selectAll } from "hast-util-select";
import { h } from "hastscript";
import { colourListings, languageOf, linesOf, listing } from "../page/listings.ts";
import { type PictureSize, sizeOf } from "../page/pictures.ts";
import { hasClass, isElement, wordsOf } from "../page/tree.ts";
import * as room from "./room.ts";
import { gist, sentencesOf } from "./sentences.ts";

export interface Part {
  height: number;
  /** Its height in the column beside a picture, if it can go there. */
  narrow?: number;
  /** The characters of prose in it. */
  prose?: number;
  /** How bad it is to start a slide here, where 1 is as bad as one more slide. */
  breakCost: number;
}

export interface Unit {
  kind: "heading" | "text" | "rows" | "picture";
  parts: Part[];
  /** What it takes beside its parts, on each slide that it is on. */
  overhead: number;
  /** Parts `from` to `to`, not including `to`. */
  show(from: number, to: number): Element;
  /** What the speaker says of it. */
  notes: Element[];
  picture?: PictureSize;
  /** The fold that it is in. A fold appears at a key press. */
  fold?: Element;
  /** What follows it on its slide may be the answer, and waits for a key press too. */
  isQuestion?: boolean;
  /** It ends with a colon, and so belongs with what follows. */
  leadsOn?: boolean;
}

function textPart(text: Element, type: room.Type, breakCost: number): Part {
  const isFormula = selectAll(".displayed", text).length > 0;
  return {
    height: room.textHeight(text, type, room.BODY.width),
    narrow: isFormula ? undefined : room.textHeight(text, type, room.COLUMN),
    prose: wordsOf(text).length,
    breakCost,
  };
}

function textUnit(parts: Part[], show: Unit["show"], notes: Element[] = []): Unit {
  return { kind: "text", parts, overhead: room.GAP, show, notes };
}

export function headingUnit(heading: Element): Unit {
  const parts = [{ height: 44, narrow: 76, breakCost: 0 }];
  return { kind: "heading", parts, overhead: room.GAP, show: () => heading, notes: [] };
}

/** A line of small print, such as the name of a fold. */
export function labelUnit(label: Element): Unit {
  return textUnit([textPart(label, room.CAPTION, 0.3)], () => h("p.label", label.children));
}

/** The first sentence leads and the others are its points. The notes have the whole paragraph. */
export function paragraphUnit(paragraph: Element, inFull: boolean): Unit {
  const all = sentencesOf(paragraph);
  const sentences = inFull ? all : gist(all);
  // A question's number stays with its first sentence.
  if (sentences.length > 1 && /^\d+\.$/.test(wordsOf(sentences[0]))) {
    sentences.splice(0, 2, h("span", sentences[0], sentences[1]));
  }
  const continues = /^\p{Ll}+[ ,]/u.test(wordsOf(paragraph)) ||
    !!selectAll(".displayed", paragraph)[0];
  const parts = sentences.map((sentence, i) =>
    i ? textPart(sentence, room.POINT, 4) : textPart(sentence, room.LEAD, continues ? 5 : 0.3)
  );
  const unit = textUnit(parts, (from, to) => {
    const points = sentences.slice(Math.max(1, from), to).map((sentence) => h("li", sentence));
    return h("div", from ? null : h("p", sentences[0]), points.length ? h("ul", points) : null);
  }, [paragraph]);
  return { ...unit, leadsOn: wordsOf(paragraph).endsWith(":") };
}

export function listUnit(list: Element): Unit {
  const items = list.children.filter(isElement);
  const parts = items.map((item, i) => textPart(item, room.POINT, i ? 1.5 : 3));
  const start = Number(list.properties.start ?? 1);
  return textUnit(parts, (from, to) => {
    return h(
      list.tagName,
      list.tagName === "ol" ? { start: start + from } : {},
      items.slice(from, to),
    );
  }, [list]);
}

/** Any other block, as it is. */
export function blockUnit(block: Element): Unit {
  return textUnit([textPart(block, room.POINT, 0.3)], () => block);
}

/** Breaking off a row or two is worse than breaking in the middle. */
function rowBreakCost(index: number, count: number, inside: number): number {
  if (index === 0) return 0.8;
  return inside + (Math.min(index, count - index) < 3 ? 4 : 0);
}

/** Each slide repeats the header. */
export function tableUnit(table: Element): Unit {
  const header = selectAll(":scope > thead > tr", table);
  const rows = selectAll(":scope > :is(tbody, tfoot) > tr", table);
  if (!rows.length) return blockUnit(table);
  const heights = room.rowHeights([...header, ...rows]);
  const overhead = heights.splice(0, header.length).reduce((a, b) => a + b, room.GAP);
  return {
    kind: "rows",
    parts: heights.map((height, i) => ({ height, breakCost: rowBreakCost(i, rows.length, 4) })),
    overhead,
    show: (from, to) => h("table", h("thead", header), h("tbody", rows.slice(from, to))),
    notes: [],
  };
}

/** It breaks where it can outside loops, at a blank line or a hunk. Each slide repeats `title`. */
export function listingUnit(pre: Element, title?: Element): Unit {
  const lines = linesOf(pre);
  const isGap = (line = "") => /^([-+ ]?\s*|@@.*)$/.test(line);
  const depthOf = (line: string) => Math.min(6, /^[-+]?( *)/.exec(line)![1].length);
  return {
    kind: "rows",
    parts: lines.map((line, i) => ({
      height: room.lineHeight(line),
      breakCost: rowBreakCost(i, lines.length, isGap(lines[i - 1]) ? 1.5 + depthOf(line) / 4 : 4),
    })),
    overhead: room.GAP + room.LISTING_PADDING + (title ? room.CAPTION.line : 0),
    show(from, to) {
      const label = title && h("p.label", title.children, from ? " (continued)" : "");
      const shown = h("div", label, listing(languageOf(pre), lines.slice(from, to).join("\n")));
      colourListings(shown);
      return shown;
    },
    notes: [],
    isQuestion: hasClass(pre, "question"),
  };
}

/** A picture whose labels would be smaller than this is also shown in enlarged bands. */
const LEAST_LABEL_PX = 8;

/** The picture whole, and then from top to bottom if it is too tall to read that way. */
export function pictureUnits(image: Element): Unit[] {
  const size = sizeOf(image);
  const unit = (picture: PictureSize, properties: Element["properties"], note: string): Unit => ({
    kind: "picture",
    parts: [{ height: 0, breakCost: 0.8 }],
    overhead: room.GAP,
    show: () => h("img", { ...image.properties, ...properties }),
    notes: note ? [h("p", note)] : [],
    picture,
  });
  const whole = unit(size, {}, String(image.properties.alt ?? ""));
  const scale = room.BODY.height / size.height;
  if (scale >= 1 || size.labelPx * scale >= LEAST_LABEL_PX) return [whole];
  const count = Math.ceil(1.1 / scale);
  const height = Math.min(room.BODY.height, 1.15 * size.height / count);
  const bands = Array.from({ length: count }, (_, i) => {
    const style = `object-fit: cover; object-position: 0 ${Math.round(100 * i / (count - 1))}%`;
    return unit({ ...size, height }, { style }, `The same picture enlarged: ${i + 1} of ${count}.`);
  });
  return [whole, ...bands];
}
