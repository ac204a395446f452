import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { fromHtml } from "hast-util-from-html";
import { selectAll } from "hast-util-select";
import { editionOf, prose } from "../../../tests/fixtures/course.ts";
import { run, Sandbox } from "../../../tests/fixtures/sandbox.ts";
import { wordsOf } from "../page/tree.ts";
import { buildSite } from "./site.ts";

const FILES = {
  "README.md": "# Project\n\nSee [this](docs/api.md).\n\n[1](docs/install.md) [2](docs/api.md)",
  "docs/api.md": "# API\n\n```ts ignore\n# no heading\n```\n\n## After",
  "notebooks/v0.ipynb": [prose("# v0: `<<<1, 2>>>` & more\n\nWords.")],
  "kernels/v0.cu": "// a <b>\n__global__ void f() {}\n",
};

async function site(box, addresses) {
  await buildSite(editionOf(box, FILES, addresses), box.path("site"));
  const read = (file) => readFileSync(box.path("site", file), "utf8");
  const all = (file, selector) => selectAll(selector, fromHtml(read(file)));
  return {
    words: (file, selector) => all(file, selector).map(wordsOf),
    ways: all("notebooks/v0.html", ".ways a").map(({ properties }) => properties.href),
    sitemap: [...read("sitemap.xml").matchAll(/<loc>(.*)<\/loc>/g)].map(([, url]) => url),
  };
}

const PAGES = ["index", "get", "notebooks/v0", "docs/install", "docs/api", "slides/v0.slides"];

Deno.test("with no address, the site serves the sources and the project itself", async (t) => {
  using box = new Sandbox();
  box.write("project/build/output", "");
  box.write("project/docs/private.md", "# Not in the list");
  const { words, ways, sitemap } = await site(box);
  assert.deepEqual(ways, ["../kernels/v0.cu.html", "../slides/v0.slides.html", "../get.html"]);
  assert.deepEqual(words("kernels/v0.cu.html", ".source pre"), ["// a <b> __global__ void f() {}"]);
  assert.deepEqual(sitemap, PAGES.map((page) => `${page}.html`));
  const packed = run(["tar", "tf", box.path("site", "sgemm-ladder.tar.gz")]).stdout;
  assert.match(packed, /^sgemm-ladder\/kernels\/v0\.cu$/m);
  assert.doesNotMatch(packed, /build|private/);

  await t.step("the manual's menu follows the README's last links", () => {
    assert.deepEqual(
      words("index.html", ".md-nav--primary a.md-nav__link"),
      ["Overview", "Get the project", "v0: <<<1, 2>>> & more", "Installing", "API"],
    );
  });
  await t.step("a fence with words after its language is a listing", () => {
    assert.deepEqual(words("docs/api.html", "article :is(pre, h2)"), ["# no heading", "After¶"]);
  });
});

Deno.test("with a repository, the site links to it and has its own address", async () => {
  using box = new Sandbox();
  const repository = "https://github.com/owner/name";
  const { words, ways, sitemap } = await site(box, { repository });
  assert.equal(ways[0], `${repository}/blob/HEAD/kernels/v0.cu`);
  assert.ok(words("get.html", "article pre")[0].startsWith(`git clone ${repository} `));
  assert.deepEqual(sitemap, PAGES.map((page) => `https://owner.github.io/name/${page}.html`));
  assert.ok(!existsSync(box.path("site", "kernels")));
});
