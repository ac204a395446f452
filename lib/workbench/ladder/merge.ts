// Brings a document up to date without touching what its author wrote. Generated text stands
// between two comments, and the first holds a digest of that text, which shows whether it was edited.
import { digest } from "../../base/digest.ts";

export interface Section {
  id: string;
  /** A heading and a prompt. They are written once, and are then the author's. */
  opening: string;
  body: string;
}

/** A cell of a notebook, or a stretch of a post. */
export interface Chunk {
  text: string;
}

export const REGION = /^<!-- ladder ([\w-]+) (\w+) -->(\r?\n[^]*?)^<!-- \/ladder \1 -->/gm;

const GONE = "This file is no longer in the folder.";

/** It survives what a Markdown formatter does to spaces and to a table's rule. */
const sealOf = (body: string) => digest(body.replace(/\s+/g, "").replace(/-+/g, "-")).slice(0, 8);

function region(id: string, body: string): string {
  return `<!-- ladder ${id} ${sealOf(body)} -->\n\n${body}\n\n<!-- /ladder ${id} -->`;
}

const regionsIn = ({ text }: Chunk) => [...text.matchAll(REGION)];
const isHeading = ({ text }: Chunk) => text.trimStart().startsWith("## ");

export interface Merging<C extends Chunk> {
  sections: readonly Section[];
  /** The sections that the document has had. One that its author has deleted is not put back. */
  offered: readonly string[];
  chunkOf(text: string): C;
  isUntouched(id: string, opening: string): boolean;
}

export interface Merged<C> {
  chunks: C[];
  /** The sections whose generated text was edited, and is now out of date. */
  stale: Section[];
}

/** Where a section's heading is, going back from its generated text. */
function startOf(chunks: readonly Chunk[], at: number): number {
  for (let i = at; i >= 0 && (i === at || !regionsIn(chunks[i]).length); i--) {
    if (isHeading(chunks[i])) return i;
  }
  return at;
}

export function merge<C extends Chunk>(before: readonly C[], merging: Merging<C>): Merged<C> {
  const { sections, offered, chunkOf, isUntouched } = merging;
  const stale: Section[] = [];
  const chunks = before.map((chunk) => ({
    ...chunk,
    text: chunk.text.replace(REGION, (whole, id: string, seal: string, old: string) => {
      const section = sections.find((each) => each.id === id);
      const body = section?.body ?? GONE;
      if (seal === sealOf(old) && seal === sealOf(body)) return whole;
      if (seal === sealOf(old) || !old.trim()) return region(id, body);
      if (section && seal !== sealOf(body)) stale.push(section);
      return whole;
    }),
  }));

  // A step whose file has gone goes too, unless its author has written anything in it.
  for (let i = chunks.length - 1; i > 0; i--) {
    const [, id] = regionsIn(chunks[i]).at(0) ?? [];
    const isBare = id && chunks[i].text.trim() === region(id, GONE) &&
      isUntouched(id, chunks[i - 1].text) && (!chunks[i + 1] || isHeading(chunks[i + 1]));
    if (isBare) chunks.splice(--i, 2);
  }

  const placeOf = ({ id }: Section) =>
    chunks.findIndex((chunk) => regionsIn(chunk).some(([, found]) => found === id));
  for (const [i, section] of sections.entries()) {
    if (placeOf(section) >= 0 || offered.includes(section.id)) continue;
    const next = sections.slice(i + 1).map(placeOf).find((at) => at >= 0);
    const added = [section.opening, region(section.id, section.body)].map(chunkOf);
    chunks.splice(next === undefined ? chunks.length : startOf(chunks, next), 0, ...added);
  }
  return { chunks, stale };
}
