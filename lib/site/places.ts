/** Where a link to a part of the project leads, on the site and away from it. */
import { cpSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { type Addresses, inRepository } from "./addresses.ts";
import { type Target, urlOf } from "./page/links.ts";
import type { Project } from "./project.ts";

/** What is exported, and where it is on the web. */
export type Edition = Project & Addresses;

/** The page on getting the project. Only the site has it. */
export const GET_PAGE = "get.md";

export function isPage({ readme, course, manual }: Edition, path: string): boolean {
  return path === GET_PAGE || [readme, ...course, ...manual].some((page) => page.path === path);
}

function isFile({ root }: Edition, path: string): boolean {
  return statSync(join(root, path), { throwIfNoEntry: false })?.isFile() ?? false;
}

/** A notebook that is no lesson is of use only as a file. */
export function isDownload(edition: Edition, path: string): boolean {
  return path.endsWith(".ipynb") && !isPage(edition, path) && isFile(edition, path);
}

/** The file of the site that shows a page or a source file. */
export function sitePath(path: string): string {
  return path === "README.md" ? "index.html" : `${path.replace(/\.(md|ipynb)$/, "")}.html`;
}

/** A URL for a page in the site's folder `from`. With no repository, a folder has none. */
export function onSite(edition: Edition, target: Target, from = "."): string | undefined {
  const { anchor } = target;
  const path = posix.relative(`/${from}`, `/${sitePath(target.path)}`);
  if (isPage(edition, target.path)) return urlOf({ path, anchor });
  if (edition.repository) return inRepository(edition.repository, target);
  if (!isFile(edition, target.path)) return undefined;
  if (isDownload(edition, target.path)) {
    return urlOf({ path: posix.relative(`/${from}`, `/${target.path}`), anchor: "" });
  }
  return urlOf({ path, anchor: /^L\d+/.exec(anchor)?.[0] ?? "" });
}

/** An absolute URL, if the project has an address. */
export function onWeb(edition: Edition, target: Target): string | undefined {
  const { site, repository } = edition;
  if (!site) {
    return repository && (target.path === GET_PAGE ? repository : inRepository(repository, target));
  }
  const url = onSite(edition, target);
  return url && new URL(url, site).href;
}

/** Copies a file under `folder` of `dir`, and returns its URL from `dir`. A notebook has none. */
export function carry(
  edition: Edition,
  path: string,
  dir: string,
  folder: string,
): string | undefined {
  if (path.endsWith(".ipynb") || !isFile(edition, path)) return undefined;
  // Browsers show a .txt file, where they would download a .cu file.
  const copy = posix.join(folder, /\.(png|svg|csv)$/.test(path) ? path : `${path}.txt`);
  cpSync(join(edition.root, path), join(dir, copy));
  return urlOf({ path: copy, anchor: "" });
}
