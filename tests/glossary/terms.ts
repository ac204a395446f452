/** The glossary's terms, and where a notebook first uses each. */
import { notebookPath } from "../../lib/base/paths.ts";
import { type Cell, readNotebook, textOf } from "../../lib/present/ipynb.ts";

export interface Entry {
  heading: string;
  /** The link to it from another notebook. JupyterLab keeps a heading's case in its anchor. */
  href: string;
  /** The heading, and whatever the entry sets in bold. */
  terms: string[];
  /** The index of its cell. */
  cell: number;
}

export interface Use {
  /** As the notebook spells them, with the backticks of code. */
  words: string;
  cell: number;
  offset: number;
  /** Where they should lead, and where they do. */
  wanted: string;
  href?: string;
}

export const glossaryCells = (): Cell[] => readNotebook(notebookPath("glossary")).cells;

export const proseOf = (cell: Cell): string =>
  cell.cell_type === "markdown" ? textOf(cell.source) : "";

export function entriesOf(cells: readonly Cell[]): Entry[] {
  return cells.map(proseOf).flatMap((text, cell) => {
    const heading = /^### (.+)/.exec(text)?.[1];
    if (!heading) return [];
    const bold = [...text.matchAll(/\*\*([^*]+)\*\*/g)].map(([, term]) => term);
    const href = `glossary.ipynb#${heading.replaceAll(" ", "-")}`;
    return [{ heading, href, terms: [heading, ...bold], cell }];
  });
}

/** Listings, formulas, headings and tags cannot hold a link, and a folded hint may go unread. */
const UNLINKABLE = /```[^]*?```|\$\$[^]*?\$\$|\$[^$`]+\$|^#+ .*|<\/?[a-z][^<>`]*>/gm;
const INNERMOST_FOLD = /<details>(?:(?!<details>)[^])*?<\/details>/;

/** Every offset stays as it was. */
function linkable(markdown: string): string {
  const blank = (text: string) => "\0".repeat(text.length);
  while (INNERMOST_FOLD.test(markdown)) markdown = markdown.replace(INNERMOST_FOLD, blank);
  return markdown.replace(UNLINKABLE, blank);
}

const patternOf = (term: string) =>
  `${term.replaceAll(".", "\\.").replace(/[\s-]+/g, "[\\s-]")}(?:e?s)?`;

/** A term counts as whole words or as a whole span of code, but not in a link to another page. */
export function firstUses(cells: readonly Cell[], entries: readonly Entry[]): Use[] {
  const terms = entries.flatMap(({ terms, href }) => terms.map((term) => ({ term, href })))
    .sort((a, b) => b.term.length - a.term.length)
    .map(({ term, href }) => ({ href, whole: new RegExp(`^${patternOf(term)}$`, "i"), term }));
  const anyTerm = `(?<![\\w-])(?:${terms.map(({ term }) => patternOf(term)).join("|")})(?![\\w-])`;
  const token = new RegExp(`\\[([^\\[\\]]*)\\]\\(([^)]*)\\)|\`[^\`]*\`|${anyTerm}`, "gi");

  const first = new Map<string, Use>();
  for (const [cell, text] of cells.map(proseOf).entries()) {
    for (const { 0: match, 1: label, 2: href, index: offset } of linkable(text).matchAll(token)) {
      if (href !== undefined && !href.startsWith("glossary.ipynb")) continue;
      const words = label ?? match;
      const found = terms.find(({ whole }) => whole.test(words.replace(/[`*]/g, "")));
      if (!found || first.has(found.term)) continue;
      first.set(found.term, { words, cell, offset, wanted: found.href, href });
    }
  }
  return [...first.values()];
}
