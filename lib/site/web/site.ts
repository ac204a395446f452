/** The static site: the README, the course, its slides and the manual, built by MkDocs. */
import { readFileSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import type { Root } from "hast";
import { writeAtomic } from "../../base/files.ts";
import { projectPath } from "../../base/paths.ts";
import { scratchDir } from "../../base/scratch.ts";
import { escapeXml } from "../../present/draw/svg.ts";
import { likelySite } from "../addresses.ts";
import { writeArchive } from "../archive.ts";
import { contentStyle, ownAsset } from "../assets.ts";
import { requireTool } from "../jupyter/tools.ts";
import { hrefOf, relinked, targetsIn, urlOf } from "../page/links.ts";
import type { Page } from "../page/page.ts";
import { detachPictures } from "../page/pictures.ts";
import { carry, type Edition, isDownload, isPage, onSite, sitePath } from "../places.ts";
import { deckFile, writeSiteDecks } from "../slides/decks.ts";
import { ARCHIVE, getPage, sourcePage, withWays } from "./extras.ts";
import { mkdocsPage, type Settings } from "./mkdocs_page.ts";

const markdownPath = (path: string) => sitePath(path).replace(/\.html$/, ".md");

/** A lesson is the place to learn of each word that its name is the first to have, such as wgmma. */
function tagsOf(page: Page, course: readonly Page[]): string[] {
  const words = ({ name }: Page) => name.split("_");
  const earlier = course.slice(0, course.indexOf(page)).flatMap(words);
  return page.kernel ? words(page).filter((word) => !earlier.includes(word)) : [];
}

/** Writes what MkDocs builds from into `dir`. */
async function writePages(edition: Edition, get: Page, dir: string): Promise<void> {
  const { readme, course, manual, repository, root } = edition;
  /** Files of the site that are not made from a file of the project. */
  const own = new Set([ARCHIVE, ...course.map((page) => `slides/${deckFile(page)}`)]);
  const write = (path: string, tree: Root, settings: Settings) => {
    const folder = posix.dirname(path);
    const linked = relinked(tree, (target) => {
      if (!own.has(target.path)) return onSite(edition, target, folder);
      return urlOf({ path: posix.relative(`/${folder}`, `/${target.path}`), anchor: "" });
    });
    for (const [file, bytes] of detachPictures(linked, posix.parse(path).name)) {
      writeAtomic(join(dir, folder, file), bytes);
    }
    writeAtomic(join(dir, markdownPath(path)), mkdocsPage(linked, settings));
  };

  for (const page of [readme, ...course, ...manual]) {
    const slides = course.includes(page) ? hrefOf(`slides/${deckFile(page)}`) : undefined;
    const settings = { title: page.title, description: page.summary, tags: tagsOf(page, course) };
    write(page.path, withWays(page, edition, slides), settings);
  }
  write(get.path, get.tree, { title: get.title });
  writeAtomic(join(dir, "assets", "course.css"), contentStyle() + ownAsset("course.css"));
  if (repository) return;

  await writeArchive(root, join(dir, ARCHIVE));
  const linked = [readme, get, ...course, ...manual].flatMap(({ tree }) => targetsIn(tree));
  for (const path of new Set(linked.map(({ path }) => path))) {
    if (isDownload(edition, path)) writeAtomic(join(dir, path), readFileSync(join(root, path)));
    const raw = !own.has(path) && !isPage(edition, path) && carry(edition, path, dir, ".");
    if (!raw) continue;
    own.add(decodeURIComponent(raw));
    const settings: Settings = { title: path, search: { exclude: true }, hide: ["toc"] };
    write(path, sourcePage(edition, path, `/${raw}`), settings);
  }
}

/** With no address for the site, the locations are relative to the sitemap. */
function sitemap(files: string[], site = ""): string {
  const urls = files.map((path) => escapeXml(site + urlOf({ path, anchor: "" })));
  return `<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
${urls.map((url) => `  <url><loc>${url}</loc></url>`).join("\n")}
</urlset>
`;
}

export async function buildSite(edition: Edition, dir: string): Promise<void> {
  using scratch = scratchDir();
  const { readme, course, manual } = edition;
  const get = getPage(edition);
  const pages = join(scratch.path, "pages");
  await writePages(edition, get, pages);

  const entry = ({ title, path }: Page) => ({ [escapeXml(title)]: markdownPath(path) });
  const config = join(scratch.path, "mkdocs.yml");
  const settings = {
    INHERIT: projectPath("notebooks", "site", "mkdocs.yml"),
    docs_dir: pages,
    site_dir: dir,
    site_url: likelySite(edition),
    nav: [
      { Overview: markdownPath(readme.path) },
      entry(get),
      { Course: course.map(entry) },
      { Manual: manual.map(entry) },
    ],
  };
  writeAtomic(config, JSON.stringify(settings));
  await requireTool("mkdocs", ["build", "--strict", "--config-file", config]);

  writeSiteDecks(edition, join(dir, "slides"));
  const files = [
    ...[readme, get, ...course, ...manual].map(({ path }) => sitePath(path)),
    ...course.map((page) => `slides/${deckFile(page)}`),
  ];
  writeAtomic(join(dir, "sitemap.xml"), sitemap(files, settings.site_url));
  rmSync(join(dir, "sitemap.xml.gz"), { force: true });
  // It is shown at any path, so its links start from the site's address.
  if (!settings.site_url) rmSync(join(dir, "404.html"));
  // Without this, GitHub Pages runs the site through Jekyll.
  writeAtomic(join(dir, ".nojekyll"), "");
}
