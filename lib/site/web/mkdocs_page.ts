/**
 * A page as MkDocs takes it. Its Markdown is not the notebooks' or GitHub's, so it gets finished
 * HTML, and only the headings, which it needs for its menus and its search, as Markdown.
 */
import type { Root } from "hast";
import { select, selectAll } from "hast-util-select";
import { h } from "hastscript";
import { escapeXml } from "../../present/draw/svg.ts";
import { colourListings, linesOf } from "../page/listings.ts";
import { sizeOf } from "../page/pictures.ts";
import { frontMatter } from "../../present/markdown.ts";
import { inertHtml } from "../page/to_markdown.ts";
import { headingLevel, htmlOf, isElement, replaceElements } from "../page/tree.ts";

/** On a phone, a picture is wide enough for its smallest label to be this high. */
const LEGIBLE_PX = 10;
/** A picture that needs more than this does not fit on a phone. */
const PHONE_PX = 358;

/** A picture that would be too small to read scrolls sideways, and a tap shows it whole. */
function framePictures(tree: Root): void {
  for (const figure of selectAll("figure", tree)) {
    const image = select("img", figure)!;
    const { width, labelPx } = sizeOf(image);
    const legible = Math.ceil(width * LEGIBLE_PX / labelPx);
    image.properties.style = `--legible: ${legible}px`;
    figure.children = [h(".pan", h("a", { href: image.properties.src }, image))];
    if (legible > PHONE_PX) {
      const hint = "Swipe sideways for the rest, or tap to see it whole.";
      figure.children.push(h("figcaption", { dataSearchExclude: "" }, hint));
    }
  }
}

/** A search result prints each block that has the word, so listings stay out of the index. */
const MOST_SEARCHED_LINES = 3;

function prepareForSearch(tree: Root): void {
  const listings = selectAll("pre", tree).filter((pre) =>
    linesOf(pre).length > MOST_SEARCHED_LINES
  );
  for (const { properties } of [...listings, ...selectAll(".cell, .origin", tree)]) {
    properties.dataSearchExclude = "";
  }
  // Otherwise a whole table is one block.
  for (const cell of selectAll("th, td", tree)) cell.children = [h("p", cell.children)];
}

export interface Settings {
  title: string;
  description?: string;
  /** A search for one of these puts the page first. */
  tags?: string[];
  search?: { exclude: true };
  hide?: "toc"[];
}

/** It edits `tree`. */
export function mkdocsPage(tree: Root, { title, description, ...more }: Settings): string {
  framePictures(tree);
  prepareForSearch(tree);
  colourListings(tree);
  replaceElements(tree, (pre) => pre.tagName === "pre" ? [h(".highlight", pre)] : undefined);
  const blocks = tree.children.filter(isElement).map((block) => {
    const level = headingLevel(block);
    if (!level) return htmlOf(block);
    return `${"#".repeat(level)} ${inertHtml(...block.children)} {#${block.properties.id}}`;
  });
  // The theme writes these into the page as they are.
  const text = { title: escapeXml(title), description: description && escapeXml(description) };
  return frontMatter({ ...text, ...more }) + blocks.join("\n\n") + "\n";
}
