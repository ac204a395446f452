// The post and the notebook, which belong to their author.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText, writeAtomic } from "../../base/files.ts";
import type { OutputDirectory } from "../../base/output_directory.ts";
import {
  type Cell,
  formatNotebook,
  type Notebook,
  readNotebook,
  textOf,
} from "../../present/ipynb.ts";
import { frontMatter } from "../../present/markdown.ts";
import { type Chunk, merge, REGION, type Section } from "./merge.ts";
import { isUntouched } from "./sections.ts";

export const [POST, NOTEBOOK] = ["post.md", "ladder.ipynb"];

interface Document<C extends Chunk> {
  chunks: C[];
  chunkOf(text: string): C;
  format(chunks: C[]): string;
}

const CUTS = new RegExp(`${REGION.source}|^(\`{3,}|~{3,})[^]*?^\\4|^## `, "gm");

/** Cut before each heading, and around each generated text. Joined again, it is the same text. */
function postDocument(text: string): Document<Chunk & { isNew?: boolean }> {
  const cuts = [...text.matchAll(CUTS)].flatMap(({ 0: found, 1: id, index }) => {
    if (!id) return found === "## " ? [index] : [];
    const end = index + found.length;
    return [index, end + /^\s*\n|^/.exec(text.slice(end))![0].length];
  });
  const chunks = [0, ...cuts].map((start, i) => ({ text: text.slice(start, cuts[i]) }));
  return {
    chunks: chunks.filter(({ text }) => text),
    chunkOf: (text) => ({ text: `${text}\n\n`, isNew: true }),
    format: (chunks) =>
      chunks.reduce((all, chunk) => {
        const isApart = !chunk.isNew || /(?:^|\n\r?\n)$/.test(all);
        return all + (isApart ? "" : "\n\n") + chunk.text;
      }, ""),
  };
}

const newCell = (cell: Omit<Cell, "id" | "metadata">): Cell => ({
  id: randomUUID().slice(0, 8),
  metadata: {},
  ...cell,
});

/** Its one code cell is Python, which every Jupyter has. */
function newNotebook(): Notebook {
  const source = `# The figures above, for plots of your own.
import csv

with open("steps.csv", encoding="utf-8") as file:
    steps = list(csv.DictReader(file))`;
  return {
    cells: [newCell({ cell_type: "code", source, execution_count: null, outputs: [] })],
    metadata: { kernelspec: { display_name: "Python 3", language: "python", name: "python3" } },
    nbformat: 4,
    nbformat_minor: 5,
  };
}

function notebookDocument(found: Notebook | undefined): Document<Chunk & { cell: Cell }> {
  const notebook = found ?? newNotebook();
  return {
    chunks: (found?.cells ?? []).map((cell) => ({ cell, text: textOf(cell.source) })),
    chunkOf: (text) => ({ cell: newCell({ cell_type: "markdown", source: "" }), text }),
    format(chunks) {
      const cells = chunks.map(({ cell, text }) =>
        text === textOf(cell.source) ? cell : { ...cell, source: text.split(/(?<=\n)/) }
      );
      return formatNotebook({ ...notebook, cells: found ? cells : [...cells, ...notebook.cells] });
    },
  };
}

/** Returns a warning for each part that could not be brought up to date. */
function update<C extends Chunk>(
  out: OutputDirectory,
  name: string,
  sections: readonly Section[],
  open: (path: string | undefined) => Document<C>,
): string[] {
  const path = join(out.path, name);
  const { chunks: before, chunkOf, format } = open(existsSync(path) ? path : undefined);
  const offered = before.length ? out.readState<string[]>(`offered-${name}`) ?? [] : [];
  const { chunks, stale } = merge(before, { sections, offered, chunkOf, isUntouched });
  const text = format(chunks);
  if (text !== format(before)) writeAtomic(path, text);
  out.writeState(`offered-${name}`, sections.map(({ id }) => id));
  return stale.map(({ id }) =>
    `${path}: you have edited the generated text marked "ladder ${id}", so it was left, and is ` +
    "out of date. Delete what is between its two comments to have it written again."
  );
}

export function updatePost(
  out: OutputDirectory,
  sections: readonly Section[],
  title: string,
): string[] {
  return update(out, POST, sections, (path) => {
    if (path) return postDocument(readText(path));
    const post = postDocument("");
    return { ...post, format: (chunks) => frontMatter({ title }) + post.format(chunks) };
  });
}

export function updateNotebook(out: OutputDirectory, sections: readonly Section[]): string[] {
  const open = (path?: string) => notebookDocument(path ? readNotebook(path) : undefined);
  return update(out, NOTEBOOK, sections, open);
}
