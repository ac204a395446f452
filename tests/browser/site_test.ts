// The site, served below a server's root as GitHub Pages serves it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { notebookPath } from "../../lib/base/paths.ts";
import { readNotebook } from "../../lib/present/ipynb.ts";
import { notebookNames } from "../../lib/site/jupyter/names.ts";
import { browserTest, exported, openTab, PHONE, serve } from "./browser.ts";
import { filesIn, Links } from "./links.ts";

const LEAST_LABEL_PX = 9;

/** Every page would otherwise spend a second on indexing the whole site. */
const NO_SEARCH = {
  "search/search_index.json": JSON.stringify({
    config: { lang: ["en"], separator: " ", pipeline: [], fields: {} },
    docs: [],
  }),
};

/** The other pages are decks, which have their own test, and sources, of which one will do. */
const LAID_OUT = /^(notebooks\/|docs\/|index\.|get\.|kernels\/v0_)/;

/** The smallest font of any of the notebooks' plots, over the width of its plot. */
function smallestPlotFont() {
  const figures = notebookNames().flatMap((name) => readNotebook(notebookPath(name)).cells)
    .flatMap(({ outputs = [] }) => outputs)
    .flatMap(({ data }) => data?.["application/vnd.plotly.v1+json"] ?? []);
  const shares = figures.flatMap((figure) =>
    [...JSON.stringify(figure).matchAll(/font":\{[^{}]*"size":([\d.]+)/g)]
      .map(([, size]) => size / figure.layout.width)
  );
  assert.ok(shares.length > 0);
  return shares.reduce((a, b) => Math.min(a, b));
}

/** Runs in the page. An SVG is laid out again inline, where its text can be measured. */
async function inspect(plotFont) {
  const article = document.querySelector("article");
  const typescript = [...article.querySelectorAll(".language-typescript")]
    .filter((code) => code.checkVisibility() && !code.closest(".exercise")).length;
  const exercises = [...article.querySelectorAll(".exercise")];
  const folded = exercises.filter((code) => !code.checkVisibility()).length;
  article.querySelectorAll("details").forEach((fold) => fold.open = true);
  const isTooWide = document.documentElement.scrollWidth > innerWidth;

  const pictures = [];
  for (const image of article.querySelectorAll("img")) {
    let labelPx = plotFont * image.clientWidth;
    if (image.src.endsWith(".svg")) {
      const host = document.body.appendChild(document.createElement("div"));
      const root = host.attachShadow({ mode: "open" });
      root.innerHTML = await (await fetch(image.src)).text();
      const sizes = [...root.querySelectorAll("text")].filter((text) => text.textContent.trim())
        .map((text) => parseFloat(getComputedStyle(text).fontSize));
      labelPx = Math.min(99, ...sizes) * image.clientWidth / image.naturalWidth;
      host.remove();
    }
    image.scrollIntoView({ inline: "end" });
    const isCut = image.getBoundingClientRect().right > innerWidth + 1;
    pictures.push({ file: image.getAttribute("src"), labelPx, isCut });
  }
  const origins = article.textContent.match(/From an earlier run of/g)?.length ?? 0;
  return { typescript, folded, isTooWide, pictures, origins };
}

browserTest(
  "on a phone every page fits, every label can be read, and no link is dead",
  async (b) => {
    const dir = exported("site");
    await using server = serve(dir, NO_SEARCH);
    await using tab = await openTab(b, server.home, PHONE);
    const links = new Links(dir, server.home);
    const plotFont = smallestPlotFont();
    const faults = [];
    let measured = 0;
    const files = filesIn(dir, ".html");
    for (const file of files.filter((file) => LAID_OUT.test(file))) {
      await tab.page.goto(server.home + file);
      await links.collect(tab.page);
      const found = await tab.page.evaluate(inspect, plotFont);
      const isLesson = file.startsWith("notebooks/");
      if (found.isTooWide) faults.push(`${file} is wider than the screen`);
      if (isLesson && found.typescript) faults.push(`${file} shows its TypeScript`);
      if (found.folded) faults.push(`${file} hides an exercise`);
      if (isLesson && found.origins > 1) faults.push(`${file} repeats where its figures are from`);
      for (const { file, labelPx, isCut } of found.pictures) {
        if (!(labelPx >= LEAST_LABEL_PX)) faults.push(`${file} has labels of ${labelPx} px`);
        if (isCut) faults.push(`${file} cannot be scrolled to its end`);
      }
      measured += found.pictures.length;
    }
    for (const file of files) if (!LAID_OUT.test(file)) await links.collect(tab.page, file);
    assert.deepEqual([...tab.faults, ...faults, ...links.dead()], []);
    assert.ok(measured > notebookNames().length);
  },
);

browserTest(
  "a phone's first screen leads into the course, and a lesson to its source",
  async (b) => {
    await using server = serve(exported("site"), NO_SEARCH);
    await using tab = await openTab(b, server.home, PHONE);
    const { page } = tab;
    await page.goto(`${server.home}index.html`);
    const start = page.locator("article a[href^='notebooks/']").first();
    const { y, height } = await start.boundingBox();
    assert.ok(y + height <= PHONE.height, `the link ends at ${y + height} px`);
    await start.click();
    await page.waitForURL(/introduction\.html$/);

    const menu = await page.locator(".md-nav--primary a[href$='.html']:not([href*='/'])")
      .evaluateAll((links) => links.map((link) => link.getAttribute("href").slice(0, -5)));
    assert.deepEqual(
      menu.filter((name) => !/^v(?!0)/.test(name)),
      ["introduction", "cuda_primer", "v0_naive", "summary", "dropin", "workbench", "glossary"],
    );

    await page.goto(`${server.home}notebooks/v0_naive.html`);
    await page.getByRole("link", { name: "Source: kernels/v0_naive.cu" }).click();
    await page.locator(".source", { hasText: "__global__" }).waitFor();
    await page.locator("article").getByRole("link", { name: "Get the project" }).click();
    await page.locator("article pre", { hasText: "scripts/run lab" }).waitFor();
    assert.deepEqual(tab.faults, []);
  },
);

browserTest("a search for wgmma puts its lesson first, and prints no listing", async (browser) => {
  await using server = serve(exported("site"));
  await using tab = await openTab(browser, server.home);
  await tab.page.goto(`${server.home}index.html?q=wgmma`);
  const first = tab.page.locator(".md-search-result__link").first();
  assert.match(await first.getAttribute("href"), /\/v8_wgmma\.html/);
  assert.deepEqual(tab.faults, []);

  const index = readFileSync(join(exported("site"), "search", "search_index.json"), "utf8");
  const listings = JSON.parse(index).docs.flatMap(({ text }) =>
    text.match(/<pre>[^]*?<\/pre>/g) ?? []
  );
  assert.deepEqual(listings.filter((code) => code.split("\n").length > 3), []);
});
