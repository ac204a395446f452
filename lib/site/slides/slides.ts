/** A lesson as the `section` elements of a reveal.js deck. */
import type { Element, ElementContent } from "hast";
import { select } from "hast-util-select";
import { h } from "hastscript";
import { hrefOf } from "../page/links.ts";
import { blocksIn, type Page } from "../page/page.ts";
import { hasClass, headingLevel, wordsOf } from "../page/tree.ts";
import { GET_PAGE } from "../places.ts";
import { notesOf } from "./notes.ts";
import { type Layout, paginate, type Span } from "./paginate.ts";
import { scriptOf } from "./script.ts";
import { gist, sentencesOf } from "./sentences.ts";

function slide(content: ElementContent[], notes: Element[], className?: string): Element {
  return h("section", { className }, h(".frame", h(".sheet", content)), h("aside.notes", notes));
}

/** A longer list of sections would not fit beside the opening paragraph. */
const MOST_LISTED_SECTIONS = 12;

function titleSlide(page: Page, opening: Element[], rest: Element[]): Element {
  const [title, ...blocks] = opening;
  const sections = rest.filter((block) => headingLevel(block) === 2).map((heading) =>
    h("li", h("a", { href: `#${heading.properties.id}` }, wordsOf(heading)))
  );
  const words = blocks.map((block) =>
    block.tagName === "p" ? h("p", gist(sentencesOf(block))) : h(".label", block.children)
  );
  const links = h("p.label", [
    ...["From ", h("a", { href: hrefOf(GET_PAGE) }, "sgemm-ladder"), ". "],
    ...page.kernel
      ? ["The kernel is ", h("a", { href: hrefOf(page.kernel) }, page.kernel), "."]
      : [],
  ]);
  const isListed = sections.length > 1 && sections.length <= MOST_LISTED_SECTIONS;
  const keys = h("p.label", "→ goes on, S opens the speaker's notes, and Esc shows every slide.");
  const columns = h(".columns", h("div", words, links, keys), isListed ? h("ol", sections) : null);
  const notes = [h("p", page.title), ...blocks.filter(({ tagName }) => tagName === "p")];
  return slide([title, columns], notes, "title");
}

function shown({ unit, from, to }: Span, scale = 1): Element {
  const element = unit.show(from, to);
  if (unit.kind === "heading") return h("h3", element.properties, element.children);
  if (!unit.picture) return element;
  const [width, height] = [unit.picture.width, unit.picture.height].map((n) =>
    Math.floor(scale * n)
  );
  return h("figure", h("img", { ...element.properties, width, height }));
}

/** What is in one fold appears together, at a key press, unless it starts the slide. */
function withFolds(spans: Span[], scale?: number): Element[] {
  const blocks: Element[] = [];
  for (const [i, span] of spans.entries()) {
    const { fold } = span.unit;
    const isAnswer = spans.slice(0, i).some(({ unit }) => unit.isQuestion);
    const previous = spans[i - 1]?.unit;
    if (fold && fold !== previous?.fold) blocks.push(h(i ? ".fold.fragment" : ".fold"));
    else if (!fold && isAnswer && (previous.fold || previous.isQuestion)) {
      blocks.push(h(".answer.fragment"));
    }
    (fold || isAnswer ? blocks.at(-1)!.children : blocks).push(shown(span, scale));
  }
  return blocks;
}

function bodyOf(spans: Span[], { scale, beside }: Layout): Element[] {
  if (!beside) return withFolds(spans, scale);
  const picture = spans.find(({ unit }) => unit.picture)!;
  const figure = shown(picture, scale);
  if (picture.unit.fold && spans[0].unit.fold !== picture.unit.fold) {
    figure.properties.className = ["fragment"];
  }
  return [h(".beside", h("div", withFolds(spans.filter((span) => span !== picture))), figure)];
}

/** A longer paragraph would not fit on the title slide. */
const MOST_OPENING_CHARACTERS = 900;

/** The title, the opening paragraph, and the quoted line that says where the outputs are from. */
function openingOf([title, ...blocks]: Element[]): Element[] {
  const end = blocks.findIndex(headingLevel);
  const quoted = blocks.slice(0, end < 0 ? undefined : end)
    .filter(({ tagName }) => tagName === "blockquote");
  const fits = (block: Element) =>
    wordsOf(block).length < MOST_OPENING_CHARACTERS && !select(".displayed, img", block);
  const lead = blocks[0]?.tagName === "p" ? [blocks[0]] : [];
  return [title, ...[...lead, ...quoted.slice(0, 1)].filter(fits)];
}

export function slidesOf(page: Page): Element[] {
  const all = blocksIn(page).filter((block) => !hasClass(block, "cell"));
  const opening = openingOf(all);
  const blocks = all.filter((block) => !opening.includes(block));
  const layouts = paginate(scriptOf(blocks));
  const notes = notesOf(layouts);
  let heading = opening[0];
  const slides = layouts.map((layout, i) => {
    const spans = [...layout.spans];
    const isNew = spans[0].unit.kind === "heading";
    if (isNew) heading = spans.shift()!.unit.show(0, 1);
    const title = h("h2", { id: isNew ? heading.properties.id : undefined }, heading.children);
    heading = spans.findLast(({ unit }) => unit.kind === "heading")?.unit.show(0, 1) ?? heading;
    return slide([title, ...bodyOf(spans, layout)], notes[i]);
  });
  return [titleSlide(page, opening, blocks), ...slides];
}
