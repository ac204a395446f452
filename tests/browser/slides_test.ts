// The decks, opened from disk on a projector of 1280 × 720.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { notebookNames } from "../../lib/site/jupyter/names.ts";
import { writeDecks } from "../../lib/site/slides/decks.ts";
import {
  drawing,
  editionOf,
  fold,
  prose,
  repeated,
  sentences,
  shows,
  table,
} from "../fixtures/course.ts";
import { Sandbox } from "../fixtures/sandbox.ts";
import { browserTest, exported, openTab, serve } from "./browser.ts";
import { Links } from "./links.ts";

/** Shrinking a slide until it fits is no cure if it cannot then be read. */
const LEAST_TEXT_PX = 13;
/** A slide with less prose than this, and nothing else, is a stray sentence. */
const LEAST_CHARACTERS = 100;

/** Runs in the page: shows each slide with all its fragments, and measures it. */
function measureSlides() {
  return Reveal.getSlides().map((slide, index) => {
    Reveal.slide(index, 0, Infinity);
    const sheet = slide.querySelector(".sheet");
    const range = document.createRange();
    range.selectNodeContents(sheet);
    const boxes = [range, ...sheet.querySelectorAll("*")].map((x) => x.getBoundingClientRect())
      .filter(({ width, height }) => width && height);
    const sizes = [...sheet.querySelectorAll("p, li, td, pre")]
      .map((text) => parseFloat(getComputedStyle(text).fontSize) * text.currentCSSZoom);
    return {
      isShown: boxes.length > 0 && slide.checkVisibility(),
      overflows: boxes.some(({ left, top, right, bottom }) =>
        left < 0 || top < 0 || right > innerWidth || bottom > innerHeight
      ),
      textPx: Math.min(99, ...sizes),
      characters: sheet.textContent.length - sheet.querySelector("h1, h2").textContent.length,
      hasExhibit: !!sheet.querySelector("h1, img, table, pre, .displayed"),
      isBroken: [...sheet.querySelectorAll("img")].some((image) => !image.naturalWidth),
      notes: slide.querySelectorAll(".notes > :not(.next)").length,
    };
  });
}

async function faultsOfDeck(page, name) {
  return (await page.evaluate(measureSlides)).flatMap((slide, i) =>
    Object.entries({
      "is blank": !slide.isShown,
      "overflows": slide.overflows,
      [`has text of ${slide.textPx} px`]: slide.textPx < LEAST_TEXT_PX,
      "is a stray sentence": !slide.hasExhibit && slide.characters < LEAST_CHARACTERS,
      "has a broken picture": slide.isBroken,
      "has no notes": !slide.notes,
    }).filter(([, holds]) => holds).map(([fault]) => `${name}, slide ${i + 1}, ${fault}`)
  );
}

const homeOf = (dir) => `${pathToFileURL(dir).href}/`;

async function openDeck(page, url) {
  await page.goto(url);
  await page.waitForFunction(() => Reveal.isReady());
}

browserTest("every slide fits and can be read, and no link of a deck is dead", async (browser) => {
  const home = homeOf(exported("slides"));
  await using tab = await openTab(browser, home);
  const links = new Links(exported("slides"), home);
  const faults = [];
  for (const name of notebookNames()) {
    await openDeck(tab.page, `${home}${name}.slides.html`);
    await links.collect(tab.page);
    faults.push(...await faultsOfDeck(tab.page, name));
  }
  assert.deepEqual([...tab.faults, ...faults, ...links.dead()], []);
});

browserTest("outputs of any size are divided into slides that fit", async (browser) => {
  using box = new Sandbox();
  const cells = [
    prose(`# ${sentences(3)}\n\n${sentences(25)}`),
    prose(`## ${sentences(4)}\n\n${sentences(80)}\n\n${repeated(40, () => `- ${sentences(3)}`)}`),
    shows(table(90, 4, "1.5"), table(4, 14, "12,345"), table(12, 3, sentences(4))),
    shows(`~~~cpp\n${repeated(120, (i) => `sum += ${"a[i] * ".repeat(i % 40)}1;`)}\n~~~`),
    shows(drawing(4000, 100, "Wide"), drawing(600, 2500, "Tall"), drawing(20, 20, "Small")),
    prose(
      `## Sums\n\n$$${repeated(16, (i) => `a_{${i}} b_{${i}}`, " + ")}$$\n\n${"x".repeat(400)}`,
    ),
    prose(`A question?\n\n${fold("Answer", sentences(60))}`),
  ];
  writeDecks(editionOf(box, { "notebooks/v0.ipynb": cells }), box.path("slides"));
  await using tab = await openTab(browser, homeOf(box.dir));
  await openDeck(tab.page, `${homeOf(box.dir)}slides/v0.slides.html`);
  assert.deepEqual([...tab.faults, ...await faultsOfDeck(tab.page, "v0")], []);

  await tab.page.evaluate(() => document.querySelector(".sheet").append("word ".repeat(900)));
  assert.deepEqual(await faultsOfDeck(tab.page, "v0"), ["v0, slide 1, overflows"]);
});

browserTest(
  "a talk: hints come one at a time, the notes open, a term leads to its slide",
  async (b) => {
    using box = new Sandbox();
    const hint = (n, more = "") => fold(`Hint ${n}`, `Clue ${n}.\n\n${more}`);
    const terms = ["Block", "Lane", "Bank conflict", "Warp"];
    const edition = editionOf(box, {
      "notebooks/v0.ipynb": [
        prose("# Lesson\n\nOpening."),
        prose(`## Puzzle\n\nWhy [here](glossary.ipynb#Bank-conflict)?\n\n${hint(1, hint(2))}`),
      ],
      "notebooks/glossary.ipynb": ["# Glossary", ...terms.map((t) => `### ${t}\n\n${sentences(9)}`)]
        .map(prose),
    });
    writeDecks(edition, box.path("slides"));
    await using server = serve(box.path("slides"));
    await using tab = await openTab(b, server.home);
    const { page } = tab;
    await openDeck(page, `${server.home}v0.slides.html`);

    for (const clues of [[], ["Clue 1."], ["Clue 1.", "Clue 2."]]) {
      await page.keyboard.press("ArrowRight");
      const visible = page.getByText(/^Clue/).filter({ visible: true });
      await page.evaluate(() => Promise.all(document.getAnimations().map((a) => a.finished)));
      assert.deepEqual(await visible.allTextContents(), clues);
    }

    const [speaker] = await Promise.all([page.waitForEvent("popup"), page.keyboard.press("s")]);
    await speaker.locator(".speaker-controls-notes", { hasText: "Let the class think" }).waitFor();
    await speaker.close();

    await page.locator(".present .sheet a").click();
    await page.locator(".present #bank-conflict").waitFor();
    assert.deepEqual(tab.faults, []);
  },
);
