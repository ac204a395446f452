/** A notebook's cells and stored outputs as the blocks of a page. */
import { Buffer } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import type { Element } from "hast";
import { selectAll } from "hast-util-select";
import { h } from "hastscript";
import { type Cell, type Notebook, type Output, textOf } from "../../present/ipynb.ts";
import { listing } from "./listings.ts";
import { parseHtml, parseMarkdown } from "./markdown.ts";
import { withOriginOnce } from "./origins.ts";
import { picture, PICTURE_TYPES } from "./pictures.ts";
import { rootOf } from "./tree.ts";

type Bundle = Record<string, unknown>;

function pictureIn(bundle: Bundle): Element | undefined {
  const type = PICTURE_TYPES.find((type) => type in bundle);
  if (!type) return undefined;
  const bytes = Buffer.from(textOf(bundle[type]), type === "image/svg+xml" ? "utf8" : "base64");
  return picture(bytes, textOf(bundle["text/plain"]));
}

function printed(text: string): Element[] {
  return text.trim() ? [listing("text", stripVTControlCharacters(text))] : [];
}

function outputBlocks({ output_type, text, ename, evalue, data = {} }: Output): Element[] {
  if (output_type === "stream") return printed(textOf(text));
  if (output_type === "error") return printed(`${ename}: ${evalue}`);
  const image = pictureIn(data);
  if (image) return [h("p", image)];
  if ("text/markdown" in data) return parseMarkdown(textOf(data["text/markdown"]));
  if ("text/html" in data) return parseHtml(textOf(data["text/html"]));
  const blocks = printed(textOf(data["text/plain"]));
  // The value of a cell's last expression means something only beside its TypeScript.
  if (output_type === "execute_result") blocks.forEach((pre) => pre.properties.dataValue = "");
  return blocks;
}

function proseBlocks(cell: Cell & { attachments?: Record<string, Bundle> }): Element[] {
  const blocks = parseMarkdown(textOf(cell.source));
  for (const { properties } of selectAll("img[src^='attachment:']", rootOf(blocks))) {
    const name = decodeURIComponent(String(properties.src).replace("attachment:", ""));
    properties.src = pictureIn(cell.attachments?.[name] ?? {})?.properties.src ?? name;
  }
  return blocks;
}

const CUDA = /\bcuda`((?:\\[^]|[^`\\])*)`/g;

function isExercise({ metadata }: Cell): boolean {
  return Array.isArray(metadata?.tags) && metadata.tags.includes("exercise");
}

/** A cell's CUDA is always shown. Its TypeScript is folded, unless that is the exercise. */
function inputBlocks(cell: Cell): Element[] {
  const source = textOf(cell.source);
  if (!source.trim()) return [];
  const cuda = [...source.matchAll(CUDA)].map(([, text]) =>
    listing("cpp", text.replace(/^\n/, ""))
  );
  const code = listing("typescript", source.replace(CUDA, "cuda`…`"));
  const shown = isExercise(cell) && !cuda.length ? [code] : cuda;
  if (isExercise(cell)) shown.forEach((pre) => pre.properties.className = ["exercise"]);
  if (shown.includes(code)) return shown;
  return [...shown, h("details.cell", h("summary", "TypeScript"), code)];
}

/** Its stored output would only ask the reader to fill in the blank. */
function isUnanswered(cell: Cell): boolean {
  return isExercise(cell) && /\/\/ TODO\b|\bNaN\)/.test(textOf(cell.source));
}

function codeBlocks(cell: Cell): Element[] {
  const input = inputBlocks(cell);
  if (isUnanswered(cell)) {
    input[0].properties.className = ["exercise", "question"];
    return [
      ...input,
      h("p.cell", h("em", "Open this lesson in JupyterLab to have yours checked.")),
    ];
  }
  const outputs = (cell.outputs ?? []).flatMap(outputBlocks);
  const values = outputs.filter(({ properties }) => "dataValue" in properties);
  const fold = input.find(({ tagName }) => tagName === "details");
  if (!fold || values.length === outputs.length) return [...input, ...outputs];
  fold.children.push(...values);
  return [...input, ...outputs.filter((block) => !values.includes(block))];
}

/** What concerns only the running of the notebook has the class `cell`. */
export function notebookBlocks({ cells }: Notebook): Element[] {
  return withOriginOnce(cells.flatMap((cell) => {
    if (cell.cell_type === "markdown") return proseBlocks(cell);
    return cell.cell_type === "code" ? codeBlocks(cell) : [];
  }));
}
