/** Lessons as Markdown posts. Each stands alone, with the folder NAME_files beside it. */
import { join } from "node:path";
import type { Element } from "hast";
import { h } from "hastscript";
import { writeAtomic } from "../base/files.ts";
import { frontMatter } from "../present/markdown.ts";
import { hrefOf, relinked, type Target, targetsIn, urlOf } from "./page/links.ts";
import { blocksIn, type Page } from "./page/page.ts";
import { detachPictures } from "./page/pictures.ts";
import { toMarkdown } from "./page/to_markdown.ts";
import { headingLevel, rootOf } from "./page/tree.ts";
import { carry, type Edition, GET_PAGE, onWeb } from "./places.ts";

const GLOSSARY = "notebooks/glossary.ipynb";

const termId = (anchor: string) => `term-${anchor}`;

/** The glossary's first paragraph on each term that the page links to. */
function termsOf(page: Page, { course }: Edition): Map<string, Element[]> {
  const glossary = course.find(({ path }) => path === GLOSSARY);
  const entries = glossary && glossary !== page ? blocksIn(glossary) : [];
  const used = targetsIn(page.tree).filter(({ path }) => path === GLOSSARY);
  return new Map(entries.flatMap((heading, i) => {
    const id = String(heading.properties.id);
    if (headingLevel(heading) < 2 || !used.some(({ anchor }) => anchor === id)) return [];
    const next = entries.slice(i + 1).find((block) => block.tagName === "p" || headingLevel(block));
    if (next?.tagName !== "p") return [];
    return [[id, [h("h3", { id: termId(id) }, heading.children), next]]];
  }));
}

function credit({ kernel }: Page, { repository, site }: Edition): Element {
  const project = h("a", { href: hrefOf(GET_PAGE) }, "sgemm-ladder");
  return h("p", [
    ...["This is a lesson of ", project, ", a course on fast matrix multiplication in CUDA."],
    ...kernel ? [" Its kernel is ", h("a", { href: hrefOf(kernel) }, kernel), "."] : [],
    ...repository || site ? [" Follow the first link to get the project and run it."] : [],
  ]);
}

function writePost(page: Page, edition: Edition, dir: string, header: string): void {
  const terms = termsOf(page, edition);
  const anchors = new Set<string>();
  const within = (anchor: string) => {
    anchors.add(anchor);
    return urlOf({ path: "", anchor });
  };
  const relink = (target: Target) => {
    const { path, anchor } = target;
    if (path === page.path) return anchor ? within(anchor) : undefined;
    if (path === GLOSSARY && terms.has(anchor)) return within(termId(anchor));
    return onWeb(edition, target) ?? carry(edition, path, dir, `${page.name}_files`);
  };
  const appendix = terms.size ? [h("h2", "Terms"), ...[...terms.values()].flat()] : [];
  const blocks = [...blocksIn(page), ...appendix, h("hr"), credit(page, edition)];
  const tree = relinked(rootOf(blocks), relink);
  for (const [file, bytes] of detachPictures(tree, page.name)) writeAtomic(join(dir, file), bytes);
  writeAtomic(join(dir, `${page.name}.md`), header + toMarkdown(tree, anchors));
}

/** Writes NAME.md and NAME_files/ into `dir` for each lesson. */
export function writePosts(edition: Edition, dir: string, date?: string): void {
  for (const [index, page] of edition.course.entries()) {
    const { title, summary: description, name: slug } = page;
    writePost(
      page,
      edition,
      dir,
      frontMatter({ title, description, slug, weight: index + 1, date }),
    );
  }
}
