import assert from "node:assert/strict";
import { projectPath } from "../base/paths.ts";
import { WIDTH } from "../present/plots/figure.ts";

Deno.test("JupyterLab's stylesheet scales a plot from the width that it is laid out for", () => {
  const css = Deno.readTextFileSync(projectPath("notebooks", "jupyter", "custom", "custom.css"));
  assert.deepEqual([...new Set(css.match(/\d+px/g))], [`${WIDTH}px`]);
});
