// The other tests here pass by finding nothing, so these show that their tools can find something.
import assert from "node:assert/strict";
import { Sandbox } from "../fixtures/sandbox.ts";
import { browserTest, openTab, serve } from "./browser.ts";
import { Links } from "./links.ts";

browserTest(
  "another server, a missing file, an error and dead links are all noticed",
  async (b) => {
    using box = new Sandbox();
    box.write("other/script.js", "document.title = 'reached'");
    await using other = serve(box.path("other"));
    // By name, this server is as far out of reach as any other host.
    const script = `${other.home.replace("127.0.0.1", "localhost")}script.js`;
    const hrefs = ["#here", "#gone", "gone.ipynb", "/index.html", "index.html#here"];
    box.write(
      "own/index.html",
      `<title>offline</title><script src="${script}"></script><img src="gone.png">
    <script>throw new Error("oops")</script>
    <p id="here">${hrefs.map((href) => `<a href="${href}">link</a>`)}`,
    );
    await using own = serve(box.path("own"));
    await using tab = await openTab(b, own.home);
    await tab.page.goto(`${own.home}index.html`);
    assert.equal(await tab.page.title(), "offline");
    assert.deepEqual(tab.faults.sort(), [
      `asked for ${script}`,
      `found no ${own.home}gone.png`,
      "threw oops",
    ]);

    const links = new Links(box.path("own"), own.home);
    await links.collect(tab.page);
    assert.deepEqual(
      links.dead().map((line) => line.split(" → ")[1]),
      ["index.html#gone", "gone.ipynb", new URL("/index.html", own.home).href],
    );
  },
);
