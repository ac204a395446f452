/** The kernels' real source, as listings and diffs. Paths are relative to kernels/. */
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { InvalidArgumentError } from "../base/errors.ts";
import { nearest } from "../base/names.ts";
import { projectPath } from "../base/paths.ts";
import { includesIn } from "../native/headers.ts";
import { KERNELS_DIR, rungNames } from "../native/rungs.ts";
import { diffSummary, unifiedDiff } from "../present/diff.ts";
import { escapeXml } from "../present/draw/svg.ts";
import { fenced, folded } from "../present/markdown.ts";

export function readSource(file: string): string {
  const path = projectPath("kernels", file);
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return readFileSync(path, "utf8");
  const files = readdirSync(KERNELS_DIR, { recursive: true, encoding: "utf8" });
  const guess = nearest(file, files.filter((name) => /\.cuh?$/.test(name)));
  throw new InvalidArgumentError(
    `kernels/${file} does not exist${guess ? `; did you mean ${guess}?` : ""}`,
  );
}

/** `files`, then everything that they include, nearest first. */
export function withIncludes(files: string[]): string[] {
  const found = new Set(files);
  for (const file of found) {
    for (const name of includesIn(readSource(file))) {
      const included = [posix.join(posix.dirname(file), name), name]
        .find((path) => existsSync(projectPath("kernels", path)));
      if (included) found.add(included);
    }
  }
  return [...found];
}

/** A rung's .cu file, and the parts of the engine that no rung below it uses. */
export function filesOf(rung: string): string[] {
  const below = withIncludes(rungNames().filter((name) => name < rung).map((name) => `${name}.cu`));
  const own = withIncludes([`${rung}.cu`])
    .filter((file) => /^engine\/.*\.cuh$/.test(file) && !below.includes(file));
  return [`${rung}.cu`, ...own.sort()];
}

export interface Range {
  /** Text in the first line. Comments directly above that line come with it. */
  from?: string;
  /** Text in the last line. Without it, the excerpt ends with the statement or definition. */
  to?: string;
}

export interface Excerpt {
  code: string;
  firstLine: number;
  lastLine: number;
}

const isComment = (line: string) => line.trimStart().startsWith("//");

function endOfStatement(lines: string[], start: number): number {
  let depth = 0;
  for (let i = start; i < lines.length; i++) {
    const code = lines[i].replace(/"(\\.|[^"\\])*"|\/\/.*/g, "").trim();
    depth += (code.match(/[{(]/g)?.length ?? 0) - (code.match(/[})]/g)?.length ?? 0);
    if (depth <= 0 && /[;}]$/.test(code)) return i;
  }
  return lines.length - 1;
}

/** Undefined when the text has no such lines. A match in code is preferred to one in a comment. */
export function excerpt(text: string, { from, to }: Range): Excerpt | undefined {
  const lines = text.trimEnd().split("\n");
  const find = (wanted: string, after: number) => {
    const matches = lines.flatMap((line, i) => i >= after && line.includes(wanted) ? [i] : []);
    return matches.find((i) => !isComment(lines[i])) ?? matches.at(0);
  };
  let first = from === undefined ? 0 : find(from, 0);
  if (first === undefined) return undefined;
  const unbounded = from === undefined ? lines.length - 1 : endOfStatement(lines, first);
  const last = to === undefined ? unbounded : find(to, first);
  if (last === undefined) return undefined;
  while (first > 0 && /^\s*(\/\/|template <|#pragma unroll)/.test(lines[first - 1])) first--;
  const chosen = lines.slice(first, last + 1);
  const indent = Math.min(...chosen.filter((l) => /^\s*[^\s#]/.test(l)).map((l) => l.search(/\S/)));
  const code = chosen.map((line) => line.slice(Math.min(indent, Math.max(0, line.search(/\S/)))));
  return { code: code.join("\n"), firstLine: first + 1, lastLine: last + 1 };
}

/** JupyterLab does not highlight a fence named "cpp". Every viewer knows this name. */
const CPP = "c++";

/** A listing longer than this is folded, so that the page stays readable. */
const MOST_OPEN_LINES = 160;

const isLong = (code: string) => code.split("\n").length > MOST_OPEN_LINES;

function listing(title: string, language: string, code: string, fold = isLong(code)): string {
  const block = fenced(language, code);
  return fold ? folded(title, block) : `**${title}**\n\n${block}`;
}

/** Each of `files` in full. */
export function sourceListing(files: string[], fold?: boolean): string {
  return files.map((file) => listing(`kernels/${file}`, CPP, readSource(file), fold)).join(
    "\n\n",
  );
}

/** The range from the first of `files` that has it. */
export function excerptListing(files: string[], range: Range, fold?: boolean): string {
  for (const file of files) {
    const found = excerpt(readSource(file), range);
    if (!found) continue;
    const title = `kernels/${file}, lines ${found.firstLine} to ${found.lastLine}`;
    return listing(title, CPP, found.code, fold);
  }
  throw new InvalidArgumentError(`${JSON.stringify(range)} matches nothing in ${files.join(", ")}`);
}

const DIFF_TINTS: Record<string, string> = {
  "+": "rgba(46,160,67,0.2)",
  "-": "rgba(248,81,73,0.2)",
  "@": "rgba(128,128,128,0.15)",
};

/** JupyterLab leaves a fenced diff uncoloured, so it gets HTML. The tints suit dark themes too. */
function diffAsHtml(title: string, diff: string, fold: boolean): string {
  const lines = diff.split("\n").map((line) => {
    const [tint, text] = [DIFF_TINTS[line[0]], escapeXml(line)];
    return tint ? `<span style="background-color:${tint}">${text}</span>` : text;
  });
  return `<details${fold ? "" : " open"}><summary><b>${escapeXml(title)}</b></summary>` +
    `<pre>${lines.join("\n")}</pre></details>`;
}

/** The code of `rung` against that of `parent`, without the comments that open their files. */
export function diffListing(
  parent: string,
  rung: string,
  fold?: boolean,
): { markdown: string; html: string } {
  const inherited = withIncludes(filesOf(rung));
  const code = (files: string[]) =>
    files.toReversed().map((file) => readSource(file).replace(/^(\/\/.*\n)+/, "")).join("");
  const diff = unifiedDiff(
    code(filesOf(parent).filter((file) => !inherited.includes(file))),
    code(filesOf(rung)),
  );
  const title = `From ${parent} to ${rung}: ${diffSummary(diff)}`;
  fold ??= isLong(diff);
  return { markdown: listing(title, "diff", diff, fold), html: diffAsHtml(title, diff, fold) };
}
