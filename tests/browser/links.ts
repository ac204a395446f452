/** The links of a folder of pages, as a browser resolves them. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";

export function filesIn(dir: string, ending: string): string[] {
  return readdirSync(dir, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(ending)).sort();
}

/** An id or a link's URL. */
type Found = Record<"ids" | "links", string[]>;

export class Links {
  readonly #pages = new Map<string, Found>();

  /** The folder `dir` is at the URL `home`. */
  constructor(readonly dir: string, readonly home: string) {}

  #pathOf({ href }: URL): string {
    return decodeURIComponent(href.slice(this.home.length).replace(/[?#].*/, ""));
  }

  /** Those of the page that is open, or of another `file` of its server, which is only parsed. */
  async collect(page: Page, file?: string): Promise<void> {
    const url = new URL(file ?? page.url(), this.home);
    const parsed = `fetch(${JSON.stringify(url)}).then((response) => response.text())
      .then((html) => new DOMParser().parseFromString(html, "text/html"))`;
    const found = await page.evaluate<Found>(`Promise.resolve(${file ? parsed : "document"})
      .then((page) => ({
        ids: [...page.querySelectorAll("[id]")].map(({ id }) => id),
        links: [...page.links].map((link) => link.getAttribute("href")),
      }))`);
    const links = [...new Set(found.links)].map((link) => new URL(link, url).href);
    this.#pages.set(this.#pathOf(url), { ids: found.ids, links });
  }

  #isAlive(url: URL): boolean {
    // Other hosts cannot be asked.
    if (url.protocol !== "file:" && url.origin !== new URL(this.home).origin) return true;
    if (!url.href.startsWith(this.home)) return false;
    const path = this.#pathOf(url);
    if (!statSync(join(this.dir, path), { throwIfNoEntry: false })?.isFile()) return false;
    // A deck's own links to its slides start with a slash.
    const anchor = decodeURIComponent(url.hash.slice(1));
    return !anchor || anchor.startsWith("/") || !!this.#pages.get(path)?.ids.includes(anchor);
  }

  /** Of the pages collected so far. */
  dead(): string[] {
    return [...this.#pages].flatMap(([path, { links }]) =>
      links.filter((link) => !this.#isAlive(new URL(link)))
        .map((link) => `${path} → ${link.replace(this.home, "")}`)
    );
  }
}
