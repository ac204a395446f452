// A student's page: one HTML file that needs nothing else, and shows nothing of any other student.
import { normalizeSource } from "../../emulate/saved_text.ts";
import { type Drawing, escapeXml, toSvg } from "../../present/draw/svg.ts";
import type { Attempt } from "../attempt.ts";
import type { Done } from "../batch/batch.ts";
import { attemptOf, describeJudged } from "../batch/verdict.ts";
import type { Block } from "../blocks.ts";
import { warpPicture } from "../explain/warp.ts";
import { isAbove, LEVELS, levelsOf } from "../judge/levels.ts";
import { mapDrawing, warpDrawing } from "../pictures.ts";
import type { Mark } from "./marks.ts";

const MOST_LISTED_LINES = 2000;

const STYLE = `
body { font: 16px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; max-width: 52rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
pre, figure { overflow-x: auto; margin: 1rem 0; }
pre { font-size: 13px; background: #f4f5f7; padding: 0.75rem; }
th, td { text-align: left; padding: 0.15rem 1.5rem 0.15rem 0; font-weight: normal; }
mark { background: #ffe0c2; }`;

function blockHtml(block: Block): string {
  if ("fixed" in block) return `<pre>${escapeXml(block.fixed)}</pre>`;
  const text = escapeXml(block.prose);
  return `<p>${block.lead ? `<strong>${text}</strong>` : text}</p>`;
}

const figure = (caption: string, drawing: Drawing) =>
  `<figure><figcaption>${escapeXml(caption)}:</figcaption>${toSvg(caption, drawing)}</figure>`;

function checklist(attempt: Attempt, { technique }: Mark, rung: string): string {
  const { source, level, failure, next } = attempt;
  const stop = failure ?? next;
  const rows = levelsOf(source.call).map((each) => {
    const isPassed = level && !isAbove(each, level);
    const isFailed = stop?.level === each && stop.cause !== "unchecked";
    return [LEVELS[each].title, isPassed ? "✓ passed" : isFailed ? "✗ failed" : "not checked"];
  });
  const shown = { "yes": "✓ shown", "no": "✗ not shown", "not checked": "not checked" };
  rows.push([`the technique of ${rung}`, shown[technique ?? "not checked"]]);
  const cells = rows.map(([what, outcome]) => `<tr><th>${what}</th><td>${outcome}</td></tr>`);
  return `<table>${cells.join("")}</table>`;
}

/** The lines that the verdict is about. */
function linesAtFault({ failure, next, diagnostics, technique, source }: Attempt) {
  const { line, otherLine } = failure ?? next ?? {};
  const at = technique?.missing?.at;
  const errors = diagnostics.filter(({ severity, file }) => severity === "error" && !file);
  return [line, otherLine, at?.file === source.fileName && at.line, ...errors.map((e) => e.line)];
}

function listing(text: string, marked: readonly unknown[]): string {
  const lines = normalizeSource(text).trimEnd().split("\n");
  const shown = lines.slice(0, MOST_LISTED_LINES).map((line, i) => {
    const html = escapeXml(`${String(i + 1).padStart(4)}  ${line}`);
    return marked.includes(i + 1) ? `<mark>${html}</mark>` : html;
  });
  return `<pre>${[...shown, ...lines.length > shown.length ? ["…"] : []].join("\n")}</pre>`;
}

export function feedbackPage({ judged, file }: Done, mark: Mark, rung: string): string {
  const attempt = attemptOf(judged);
  const { map, problem } = attempt?.failure ?? attempt?.next ?? {};
  const access = (attempt?.technique?.missing ?? attempt?.mend)?.at;
  const title = escapeXml(`${mark.student}: ${rung}`);
  return [
    '<!doctype html><html lang="en"><head><meta charset="utf-8">',
    '<meta name="viewport" content="width=device-width, initial-scale=1">',
    `<title>${title}</title><style>${STYLE}</style></head><body><h1>${title}</h1>`,
    attempt && checklist(attempt, mark, rung),
    ...describeJudged(judged).map(blockHtml),
    map && figure(`Where C is wrong at ${problem}`, mapDrawing(map)),
    access && figure("The access to mend first", warpDrawing(warpPicture(access))),
    file && `<h2>${escapeXml(file.fileName)}</h2>`,
    file && listing(file.text, attempt ? linesAtFault(attempt) : []),
    "</body></html>\n",
  ].filter(Boolean).join("\n");
}
