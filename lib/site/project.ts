/** Every page that is exported, in reading order, with its links checked. */
import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { printable, someNames } from "../base/names.ts";
import { FILE_LIST, readFileList } from "./archive.ts";
import { targetsIn } from "./page/links.ts";
import { type Page, readPage, resolveLinks } from "./page/page.ts";

export interface Project {
  root: string;
  readme: Page;
  course: Page[];
  manual: Page[];
  /** A line for each link that led nowhere, and is now only its words. */
  deadLinks: string[];
}

/** The order of the README's table of the manual, which has its last link to each page. */
function inManualOrder(pages: Page[], readme: Page): Page[] {
  const linked = targetsIn(readme.tree).map(({ path }) => path);
  const place = ({ path }: Page) =>
    linked.includes(path) ? linked.lastIndexOf(path) : linked.length;
  return pages.toSorted((a, b) => place(a) - place(b));
}

/**
 * `lessons` names the notebooks, in order. One of them or a page of docs/ is exported only if it is
 * in the list of the project's files or is a kernel's lesson, since the others may be private.
 */
export function readProject(root: string, lessons: readonly string[]): Project {
  const listed = readFileList(root);
  const isPublic = (path: string) =>
    listed.includes(path) ||
    (path.endsWith(".ipynb") && existsSync(join(root, "kernels", `${parse(path).name}.cu`)));
  const readPages = (paths: string[]) => {
    const omitted = paths.filter((path) => !isPublic(path));
    if (omitted.length) {
      console.error(
        `warning: not exported, being not in ${FILE_LIST}: ${printable(someNames(omitted))}`,
      );
    }
    return paths.filter(isPublic).map((path) => readPage(root, path));
  };
  const readme = readPage(root, "README.md");
  const course = readPages(lessons.map((name) => `notebooks/${name}.ipynb`));
  const docs = readdirSync(join(root, "docs")).filter((file) => /^[^.].*\.md$/.test(file)).sort();
  const manual = inManualOrder(readPages(docs.map((file) => `docs/${file}`)), readme);
  const deadLinks = resolveLinks(root, [readme, ...course, ...manual]);
  return { root, readme, course, manual, deadLinks };
}
