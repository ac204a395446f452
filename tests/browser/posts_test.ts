// Each post, copied alone into an empty blog whose engine knows Markdown and tables but no maths.
import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { toHtml } from "hast-util-to-html";
import remarkGfm from "remark-gfm";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";
import { notebookNames } from "../../lib/site/jupyter/names.ts";
import { Sandbox } from "../fixtures/sandbox.ts";
import { browserTest, exported, openTab, serve } from "./browser.ts";
import { Links } from "./links.ts";

const RAW = { allowDangerousHtml: true };
const engine = unified().use(remarkParse).use(remarkGfm).use(remarkRehype, RAW);

/** Runs in the page. */
function inspect() {
  const text = document.body.cloneNode(true);
  text.querySelectorAll("pre, code").forEach((code) => code.remove());
  return {
    first: [document.body.firstElementChild.tagName, document.body.firstElementChild.textContent],
    markup: text.textContent.match(/\$[^$\n]+\$|\\[a-z]{3,}|\]\(|\*\*|```|\| -/g) ?? [],
    broken: [...document.images].filter((image) => !image.naturalWidth).map(({ src }) => src),
    // A formula that Markdown took for a block has split its sentence.
    splits: [...document.querySelectorAll("p > span:only-child > math:not([display])")]
      .filter((math) => math.closest("p").textContent === math.textContent).length,
    formulas: [...document.querySelectorAll("math")].filter((math) => math.clientWidth).length,
  };
}

browserTest("a post opens alone: a title, pictures, formulas and no dead link", async (browser) => {
  using box = new Sandbox();
  await using server = serve(box.dir);
  await using tab = await openTab(browser, server.home);
  let formulas = 0;
  for (const name of notebookNames()) {
    const files = join(exported("posts"), `${name}_files`);
    if (existsSync(files)) cpSync(files, box.path(name, `${name}_files`), { recursive: true });
    const post = readFileSync(join(exported("posts"), `${name}.md`), "utf8");
    const [, title, markdown] = /^---\ntitle: (.*)\n[^]*?\n---\n([^]*)/.exec(post);
    box.write(`${name}/post.html`, toHtml(engine.runSync(engine.parse(markdown)), RAW));

    const home = `${server.home}${name}/`;
    await tab.page.goto(`${home}post.html`);
    const links = new Links(box.path(name), home);
    await links.collect(tab.page);
    const { formulas: count, ...found } = await tab.page.evaluate(inspect);
    assert.deepEqual(
      { name, ...found, dead: links.dead(), faults: tab.faults },
      {
        name,
        first: ["H1", JSON.parse(title)],
        markup: [],
        broken: [],
        splits: 0,
        dead: [],
        faults: [],
      },
    );
    formulas += count;
  }
  assert.ok(formulas > 0);
});
