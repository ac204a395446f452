/** What a lesson's deck shows, in order, before it is divided into slides. */
import type { Element } from "hast";
import { select } from "hast-util-select";
import { h } from "hastscript";
import { targetOf } from "../page/links.ts";
import { linesOf } from "../page/listings.ts";
import { blocksOf, hasClass, headingLevel, wordsOf } from "../page/tree.ts";
import { innermostLines } from "./excerpt.ts";
import * as units from "./units.ts";
import type { Unit } from "./units.ts";

/** Three slides' worth. A section's further listings are linked to, or go to the appendix. */
const MOST_LISTED_LINES = 75;

/** The blocks from each heading to the next. */
function sectionsOf(blocks: Element[]): Element[][] {
  const sections: Element[][] = [[]];
  for (const block of blocks) {
    if (headingLevel(block)) sections.push([]);
    sections.at(-1)!.push(block);
  }
  return sections;
}

/** The words of a paragraph that is all in bold. */
function titleIn(block?: Element): Element | undefined {
  const bold = block?.tagName === "p" ? select(":scope > strong", block) : undefined;
  return bold && wordsOf(bold) === wordsOf(block!) ? bold : undefined;
}

function opened(details: Element): { summary: Element; body: Element[] } {
  const blocks = blocksOf(details.children);
  const summary = blocks.find(({ tagName }) => tagName === "summary") ?? h("summary", "Details");
  return { summary, body: blocks.filter((block) => block !== summary) };
}

class Script {
  readonly lesson: Unit[] = [];
  readonly appendix: Unit[] = [];
  #listed = 0;
  #inFull = false;
  #links: Element[] = [];
  #linksUnit?: Unit;

  addSection(blocks: Element[]): void {
    this.#listed = 0;
    // A question must be there word for word.
    this.#inFull = blocks.some((block) =>
      hasClass(block, "exercise") || block.tagName === "details" && !!select("p, li", block)
    );
    this.#addBlocks(blocks);
  }

  #push(unit: Unit, fold?: Element): void {
    const last = this.lesson.at(-1);
    const [first] = unit.parts;
    if (!first) return;
    if (last?.fold && !fold && unit.kind !== "heading") first.breakCost = -1.5;
    else if (fold) first.breakCost = Math.max(first.breakCost, fold === last?.fold ? 6 : 3);
    else if (last?.leadsOn) first.breakCost = 10;
    else if (unit.kind === "text" && last?.picture) first.breakCost += 2;
    else if (unit.kind === "text" && last?.kind !== "text") first.breakCost += 0.3;
    this.lesson.push({ ...unit, fold });
  }

  #show(pre: Element, title?: Element, fold?: Element): void {
    this.#listed += linesOf(pre).length;
    this.#push(units.listingUnit(pre, title), fold);
  }

  /** Links that follow each other share a line. */
  #refer(link: Element): void {
    if (this.#linksUnit && this.lesson.at(-1) === this.#linksUnit) this.lesson.pop();
    else this.#links = [];
    this.#links.push(link);
    const links = this.#links.flatMap((link, i) => [i ? "; " : "In full: ", link]);
    this.#push(units.labelUnit(h("p", links)));
    this.#linksUnit = this.lesson.at(-1);
  }

  #append(pre: Element, title: Element): Element {
    const id = `appendix-listing-${this.appendix.length / 2 + 1}`;
    const notes = [h("p", `${wordsOf(title)}. This is here in case the class asks.`)];
    this.appendix.push(
      units.headingUnit(h("h2", { id }, "Appendix")),
      { ...units.listingUnit(pre, title), notes },
    );
    return h("a", { href: `#${id}` }, wordsOf(title));
  }

  /** Lines that the lesson picks out are always shown. A whole file or a diff may be too long. */
  #addListing(pre: Element, title?: Element, fold?: Element): void {
    const link = title && select("a[href]", title);
    if (!title || link && targetOf(String(link.properties.href)).anchor) {
      return this.#show(pre, title, fold);
    }
    if (link && fold) return this.#refer(link);
    const { length } = linesOf(pre);
    const isBrief = length <= MOST_LISTED_LINES / 3 || this.#listed + length <= MOST_LISTED_LINES;
    if (isBrief) return this.#show(pre, title, fold);
    if (!this.#listed && !fold) {
      this.#show(innermostLines(pre), h("p", title.children, " (an excerpt)"));
    }
    this.#refer(link ?? this.#append(pre, title));
  }

  #addFold(details: Element, outer?: Element): void {
    const { summary, body } = opened(details);
    const fold = details.properties.open ? outer : details;
    if (body.length === 1 && body[0].tagName === "pre") {
      return this.#addListing(body[0], summary, fold);
    }
    const cue = h("p", h("b", `Let the class think. A key press then shows: ${wordsOf(summary)}.`));
    this.#push({ ...units.labelUnit(summary), notes: fold === details ? [cue] : [] }, fold);
    this.#addBlocks(body, fold);
  }

  #addBlocks(blocks: Element[], fold?: Element): void {
    for (const [i, block] of blocks.entries()) {
      const { tagName } = block;
      const push = (unit: Unit) => this.#push(unit, fold);
      if (tagName === "hr" || titleIn(block) && blocks[i + 1]?.tagName === "pre") continue;
      if (hasClass(block, "origin")) this.lesson.at(-1)?.notes.push(block);
      else if (headingLevel(block)) push(units.headingUnit(block));
      else if (tagName === "p") push(units.paragraphUnit(block, this.#inFull || !!fold));
      else if (tagName === "ul" || tagName === "ol") push(units.listUnit(block));
      else if (tagName === "table") push(units.tableUnit(block));
      else if (tagName === "pre") this.#addListing(block, titleIn(blocks[i - 1]), fold);
      else if (tagName === "figure") units.pictureUnits(select("img", block)!).forEach(push);
      else if (tagName === "details") this.#addFold(block, fold);
      else if (tagName === "dl") push(units.blockUnit(block));
      else this.#addBlocks(blocksOf(block.children), fold);
    }
  }
}

export function scriptOf(blocks: Element[]): Unit[] {
  const script = new Script();
  for (const section of sectionsOf(blocks)) script.addSection(section);
  return [...script.lesson, ...script.appendix];
}
