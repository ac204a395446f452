/** A notebook or a Markdown file as one tree, from which its post, slides and web page are made. */
import { readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import GithubSlugger, { slug } from "github-slugger";
import type { Element, Root } from "hast";
import { selectAll } from "hast-util-select";
import { h } from "hastscript";
import { readNotebook } from "../../present/ipynb.ts";
import { notebookBlocks } from "./cells.ts";
import { hrefOf, isExternal, projectLinks, relink, targetOf } from "./links.ts";
import { parseMarkdown } from "./markdown.ts";
import { typesetFormulas } from "./maths.ts";
import { decode, picture } from "./pictures.ts";
import { headingLevel, idsIn, isElement, replaceElements, rootOf, wordsOf } from "./tree.ts";

export interface Page {
  /** From the project's root, such as notebooks/v0_naive.ipynb. */
  path: string;
  /** The file's name without its ending. */
  name: string;
  title: string;
  /** Its first paragraph, as text. */
  summary: string;
  /** Blocks, of which the first is the title. Every heading has an id, spelled as GitHub would. */
  tree: Root;
  /** The rung's file, if the page is a rung's lesson. */
  kernel?: string;
}

export function blocksIn({ tree }: Pick<Page, "tree">): Element[] {
  return tree.children.filter(isElement);
}

function kindOf(root: string, path: string): "file" | "folder" | undefined {
  const found = !path.startsWith("..") && statSync(join(root, path), { throwIfNoEntry: false });
  return found ? (found.isFile() ? "file" : "folder") : undefined;
}

/** A listing's title, such as "kernels/v0_naive.cu, lines 3 to 9", becomes a link to those lines. */
function linkListings(tree: Root, root: string): void {
  for (const title of selectAll("p > strong:only-child, summary", tree)) {
    const [, path, first, last] =
      /^(kernels\/[\w./]+\.cuh?)(?:, lines (\d+) to (\d+))?$/.exec(wordsOf(title)) ?? [];
    if (!path || kindOf(root, path) !== "file") continue;
    title.children = [
      h("a", { href: hrefOf(path, first && `L${first}-L${last}`) }, wordsOf(title)),
    ];
  }
}

/** Reads each picture into the tree. One that has a paragraph to itself becomes a `figure`. */
function embedPictures(tree: Root, root: string, page: string): void {
  replaceElements(tree, ({ tagName, properties: { src, alt, dataLabelPx } }) => {
    if (tagName !== "img" || dataLabelPx) return;
    const url = String(src ?? "");
    const inline = decode(url);
    if (inline) return [picture(inline.bytes, String(alt ?? ""))];
    if (!url || url.startsWith("data:")) return [];
    // A picture from another host would be a hole in a page that is read offline.
    if (isExternal(url)) return [h("a", { href: url }, String(alt || url))];
    const { path } = targetOf(url, page);
    if (kindOf(root, path) !== "file") return [h("a", { href: hrefOf(path) }, String(alt || url))];
    return [picture(readFileSync(join(root, path)), String(alt ?? ""))];
  });
  for (const paragraph of selectAll("p:has(> img:only-child)", tree)) {
    if (!wordsOf(paragraph)) paragraph.tagName = "figure";
  }
}

export function pageOf(root: string, path: string, blocks: Element[]): Page {
  const name = posix.parse(path).name;
  const heading = blocks.find((block) => headingLevel(block) === 1) ?? h("h1", name);
  const tree = rootOf([heading, ...blocks.filter((block) => block !== heading)]);
  const slugger = new GithubSlugger();
  for (const element of selectAll("h1, h2, h3, h4, h5, h6", tree)) {
    element.properties.id = slugger.slug(wordsOf(element)) || slugger.slug("section");
  }
  for (const { properties } of selectAll("a[name]:not([id])", tree)) {
    properties.id = properties.name;
  }
  for (const { properties } of projectLinks(tree)) {
    const target = targetOf(String(properties.href), path);
    properties.href = hrefOf(target.path, target.anchor);
  }
  linkListings(tree, root);
  embedPictures(tree, root, path);
  typesetFormulas(tree);
  const opening = blocks.find(({ tagName }) => tagName === "p");
  const kernel = `kernels/${name}.cu`;
  return {
    path,
    name,
    title: wordsOf(heading),
    summary: opening ? wordsOf(opening) : "",
    tree,
    kernel: kindOf(root, kernel) && kernel,
  };
}

export function readPage(root: string, path: string): Page {
  const file = join(root, path);
  const blocks = path.endsWith(".ipynb")
    ? notebookBlocks(readNotebook(file))
    : parseMarkdown(readFileSync(file, "utf8"));
  return pageOf(root, path, blocks);
}

/**
 * Respells anchors as the ids that they mean, such as JupyterLab's #Bank-conflict. A dead link is
 * left as its words, and a line about it is returned.
 */
export function resolveLinks(root: string, pages: readonly Page[]): string[] {
  const idsOf = new Map(pages.map(({ path, tree }) => [path, idsIn(tree)]));
  const dead = new Set<string>();
  for (const page of pages) {
    relink(page.tree, ({ path, anchor }) => {
      const ids = idsOf.get(path);
      const id = anchor && ids ? [anchor, slug(anchor)].find((id) => ids.includes(id)) : anchor;
      if (!kindOf(root, path)) dead.add(`${page.path}: there is no ${path}`);
      else if (id === undefined) dead.add(`${page.path}: ${path} has no heading #${anchor}`);
      else return hrefOf(path, id);
    });
  }
  return [...dead];
}
