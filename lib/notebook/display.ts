/**
 * What a cell shows. Everything is sent with an awaited `Deno.jupyter.display`, because the kernel
 * swallows an error thrown while it displays a cell's last value.
 */
import { formatNumber } from "../base/numbers.ts";
import { throwIfStopped } from "../base/stop.ts";
import { type Drawing, toSvg } from "../present/draw/svg.ts";
import { paragraphs } from "../present/markdown.ts";
import { type Figure, toPng } from "../present/plots/mod.ts";
import { markdownTable, type TableCell } from "../present/table.ts";
import "./rejections.ts";

export async function display(bundle: Record<string, unknown>): Promise<void> {
  throwIfStopped();
  await Deno.jupyter.display(bundle, { raw: true });
}

/** Shows paragraphs of Markdown. Empty ones are left out. */
export function markdown(...parts: (string | false | undefined)[]): Promise<void> {
  return display({ "text/markdown": paragraphs(...parts) });
}

/** The Markdown of a `say` template. */
export function sentence(parts: TemplateStringsArray, ...values: TableCell[]): string {
  const filled = values.map((value) => typeof value === "string" ? value : formatNumber(value));
  return String.raw({ raw: parts }, ...filled).replace(/^[ \t]+/gm, "").trim();
}

/** Shows a computed paragraph: ``await say`A tile takes ${bytes} bytes.` ``. Numbers are rounded. */
export function say(parts: TemplateStringsArray, ...values: TableCell[]): Promise<void> {
  return markdown(sentence(parts, ...values));
}

export function table(header: string[], rows: TableCell[][]): Promise<void> {
  return markdown(markdownTable(header, rows));
}

/** `description` is the image's alternative text. */
export function picture(description: string, drawing: Drawing): Promise<void> {
  return display({ "image/svg+xml": toSvg(description, drawing), "text/plain": description });
}

/** Sharp on a dense screen, and small enough for the notebooks to keep. */
const IMAGE_SCALE = 1.5;

/** One bundle: JupyterLab draws the interactive figure, and static viewers show the image. */
export async function plot(chart: Figure): Promise<void> {
  const { data, layout, alt } = chart;
  await display({
    "application/vnd.plotly.v1+json": { data, layout, config: { displaylogo: false } },
    "image/png": (await toPng(chart, IMAGE_SCALE)).toBase64(),
    "text/plain": alt,
  });
}
