/** Links within the project. A page holds each as a path from the root: /kernels/v0_naive.cu#L3. */
import { posix } from "node:path";
import type { Element, Root } from "hast";
import { selectAll } from "hast-util-select";
import { copyOf, replaceElements } from "./tree.ts";

export interface Target {
  /** From the project's root. */
  path: string;
  /** Without the #. It may be empty. */
  anchor: string;
}

export function isExternal(url: string): boolean {
  return /^([a-z][a-z\d+.-]*:|\/\/)/i.test(url);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Where `url` leads from the file at `from`. */
export function targetOf(url: string, from = ""): Target {
  const [, file, anchor] = /^([^#?]*)[^#]*#?(.*)$/s.exec(url)!.map(decoded);
  const path = file ? posix.join(file.startsWith("/") ? "." : posix.dirname(from), file) : from;
  return { path: path.replace(/\/$/, ""), anchor };
}

export function urlOf({ path, anchor }: Target): string {
  const file = path.split("/").map(encodeURIComponent).join("/");
  return anchor ? `${file}#${encodeURIComponent(anchor)}` : file;
}

export function hrefOf(path: string, anchor = ""): string {
  return `/${urlOf({ path, anchor })}`;
}

export function projectLinks(tree: Root | Element): Element[] {
  return selectAll("a[href]", tree).filter((link) => !isExternal(String(link.properties.href)));
}

export function targetsIn(tree: Root | Element): Target[] {
  return projectLinks(tree).map((link) => targetOf(String(link.properties.href)));
}

/** The new URL of a target. Where it has none, the link's words stay as text. */
type Linker = (target: Target) => string | undefined;

export function relink(tree: Root, urlFor: Linker): void {
  const links = new Set(projectLinks(tree));
  replaceElements(tree, (link) => {
    if (!links.has(link)) return;
    const href = urlFor(targetOf(String(link.properties.href)));
    return href === undefined
      ? link.children
      : [{ ...link, properties: { ...link.properties, href } }];
  });
}

export function relinked(tree: Root, urlFor: Linker): Root {
  const copy = copyOf(tree);
  relink(copy, urlFor);
  return copy;
}
