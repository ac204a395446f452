/** The ladder's rungs, for a notebook's tables. */
import { existsSync } from "node:fs";
import { notebookPath } from "../base/paths.ts";
import { type RungFacts, rungFacts, rungNames } from "../native/rungs.ts";
import { code } from "../present/markdown.ts";
import { starterNames } from "../workbench/starters.ts";
import { checked } from "./cell.ts";

export interface Rung extends Omit<RungFacts, "parent"> {
  parent?: string;
  /** The name as Markdown, linked to the rung's notebook if it has one. */
  link: string;
  /** On the core path, whose lessons are those with an exercise. The rest are side trips. */
  isCore: boolean;
}

/** In ladder order. */
export const rungs: () => Rung[] = checked(
  "rungs",
  {},
  () =>
    rungNames().map(rungFacts).map(({ name, parent, ...facts }) => ({
      name,
      parent: parent ?? undefined,
      ...facts,
      isCore: starterNames().includes(name),
      link: existsSync(notebookPath(name)) ? `[${code(name)}](${name}.ipynb)` : code(name),
    })),
);
