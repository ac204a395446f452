/** The course's notebooks, by name. */
import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { oneOf } from "../../base/names.ts";
import { NOTEBOOKS_DIR } from "../../base/paths.ts";

/** The parts of the course. A notebook of any other name comes just before the glossary. */
const PARTS = [
  /^introduction$/,
  /^cuda_primer$/,
  /^v\d/,
  /^summary$/,
  /^dropin$/,
  /^workbench$/,
  /^(?!glossary$)/,
  /^glossary$/,
];

/** In reading order. */
export function notebookNames(): string[] {
  const part = (name: string) => {
    const index = PARTS.findIndex((pattern) => pattern.test(name));
    return `${index} ${name.replace("_", " ")}`;
  };
  return readdirSync(NOTEBOOKS_DIR)
    .filter((file) => /^[^.].*\.ipynb$/.test(file))
    .map((file) => basename(file, ".ipynb"))
    .sort((a, b) => part(a) < part(b) ? -1 : 1);
}

/** The notebooks that the user named, by name or by path; all of them when none is named. */
export function selectNotebooks(wanted: readonly string[]): string[] {
  const names = notebookNames();
  const chosen = wanted.flatMap((item) => item.split(",")).filter(Boolean)
    .map((item) => oneOf("notebook", basename(item, ".ipynb"), names));
  return chosen.length ? names.filter((name) => chosen.includes(name)) : names;
}
