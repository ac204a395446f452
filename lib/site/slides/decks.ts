/** Lessons as reveal.js decks. Each is one file that needs no network. */
import { join } from "node:path";
import { h } from "hastscript";
import { writeAtomic } from "../../base/files.ts";
import { contentStyle, ownAsset, packageAsset } from "../assets.ts";
import { relinked, type Target, urlOf } from "../page/links.ts";
import type { Page } from "../page/page.ts";
import { htmlOf, isElement, rootOf } from "../page/tree.ts";
import { carry, type Edition, onSite, onWeb } from "../places.ts";
import { slidesOf } from "./slides.ts";

export function deckFile({ name }: Page): string {
  return `${name}.slides.html`;
}

/** Inside a script element, these would change where HTML takes the element to end. */
function inline(script: string): string {
  return `<script>${script.replace(/<(?=\/script|script)/gi, "\\x3C")}</script>`;
}

/** `elsewhere` gives the URL of anything but a lesson. */
function writeDecksLinking(
  { course }: Edition,
  dir: string,
  elsewhere: (target: Target) => string | undefined,
): void {
  const style = packageAsset("reveal.js", "reveal.css") + contentStyle() + ownAsset("deck.css");
  const scripts = [
    packageAsset("reveal.js", "reveal.js"),
    packageAsset("reveal.js", "plugin/notes.js"),
    ownAsset("deck.js"),
  ].map(inline).join("\n");
  for (const page of course) {
    const slides = relinked(rootOf(slidesOf(page)), (target) => {
      const lesson = course.find(({ path }) => path === target.path);
      if (!target.path) return urlOf(target);
      if (!lesson) return elsewhere(target);
      return urlOf({ ...target, path: lesson === page && target.anchor ? "" : deckFile(lesson) });
    });
    writeAtomic(
      join(dir, deckFile(page)),
      `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
${htmlOf(h("title", page.title))}
<style>${style}</style>
</head>
<body>
<div class="reveal"><div class="slides">
${slides.children.filter(isElement).map((slide) => htmlOf(slide)).join("\n")}
</div></div>
${scripts}
</body>
</html>
`,
    );
  }
}

/** Writes NAME.slides.html into `dir` for each lesson. With no address, files/ gets the sources. */
export function writeDecks(edition: Edition, dir: string): void {
  writeDecksLinking(
    edition,
    dir,
    (target) => onWeb(edition, target) ?? carry(edition, target.path, dir, "files"),
  );
}

/** The same, for a folder at the top of the site. */
export function writeSiteDecks(edition: Edition, dir: string): void {
  writeDecksLinking(edition, dir, (target) => onSite(edition, target, "slides"));
}
