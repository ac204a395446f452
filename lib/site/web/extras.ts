/** What the site adds to the project's pages: ways in, ways to the sources, and pages of its own. */
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Element, Root } from "hast";
import { h } from "hastscript";
import { fenced, paragraphs, plain } from "../../present/markdown.ts";
import { PROJECT_NAME } from "../archive.ts";
import { hrefOf } from "../page/links.ts";
import { listing } from "../page/listings.ts";
import { parseMarkdown } from "../page/markdown.ts";
import { blocksIn, type Page, pageOf } from "../page/page.ts";
import { rootOf } from "../page/tree.ts";
import { type Edition, GET_PAGE } from "../places.ts";

export const ARCHIVE = `${PROJECT_NAME}.tar.gz`;

const GET = "Get the project";

/** It follows the title, or on the first page the opening paragraph, so that a phone shows it. */
export function withWays(page: Page, { readme, course }: Edition, slides?: string): Root {
  const link = (selector: string, href: string | undefined, label: string) =>
    href ? [h(selector, { href }, label), " "] : [];
  const [title, ...blocks] = blocksIn(page);
  if (page === readme) {
    const buttons = h("p.start", { dataSearchExclude: "" }, [
      ...link(
        "a.md-button.md-button--primary",
        course[0] && hrefOf(course[0].path),
        "Start the course",
      ),
      ...link("a.md-button", hrefOf(GET_PAGE), GET),
    ]);
    return rootOf([title, ...blocks.toSpliced(1, 0, buttons)]);
  }
  const ways = h("p.ways", { dataSearchExclude: "" }, [
    ...link("a", page.kernel && hrefOf(page.kernel), `Source: ${page.kernel}`),
    ...link("a", slides, "Slides"),
    ...link("a", hrefOf(GET_PAGE), GET),
  ]);
  return rootOf([title, ways, ...blocks]);
}

function quoted(word: string): string {
  return /^[\w:/.~-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

export function getPage({ root, repository, course }: Edition): Page {
  const where = repository
    ? `The project is at [${plain(repository)}](<${repository}>).`
    : `Download [${ARCHIVE}](${ARCHIVE}), which holds the kernels, the notebooks and the tools.`;
  const fetch = repository
    ? `git clone ${quoted(repository)} ${PROJECT_NAME}`
    : `tar xf ${ARCHIVE}`;
  const kernels = course.flatMap(({ kernel, title, path }) =>
    kernel ? [`| [${plain(title)}](${hrefOf(path)}) | [${plain(kernel)}](${hrefOf(kernel)}) |`] : []
  );
  const markdown = paragraphs(
    `# ${GET}`,
    `${where} Then, on x86-64 Linux:`,
    fenced("sh", `${fetch}\ncd ${PROJECT_NAME}\nscripts/run lab`),
    "The last command installs the toolchain into that folder, about 3 GB, and opens the course " +
      "in JupyterLab. You need no GPU: without one, the lessons show recorded results, and your " +
      "own kernels are judged on the CPU.",
    kernels.length > 0 && `## The kernels\n\n| Lesson | Source |\n| - | - |\n${kernels.join("\n")}`,
  );
  return pageOf(root, GET_PAGE, parseMarkdown(markdown));
}

const LANGUAGES: Record<string, string> = {
  ".py": "python",
  ".ts": "typescript",
  ".md": "markdown",
};

/** A source file, with an anchor for each line. `raw` is the URL of the file itself. */
export function sourcePage({ root }: Edition, path: string, raw: string): Root {
  const text = readFileSync(join(root, path), "utf8");
  const ending = posix.extname(path);
  const language = /^\.(cuh?|c|cpp|h)$/.test(ending) ? "cpp" : LANGUAGES[ending] ?? "text";
  const numbers = text.trimEnd().split("\n").map((_, i): Element =>
    h("span", { id: `L${i + 1}` }, i + 1)
  );
  return rootOf([
    h("h1", { id: "source" }, path),
    h(
      "p.ways",
      h("a", { href: raw }, "The file itself"),
      " ",
      h("a", { href: hrefOf(GET_PAGE) }, GET),
    ),
    ...text.includes("\0") ? [] : [h(".source", h(".numbers", numbers), listing(language, text))],
  ]);
}
