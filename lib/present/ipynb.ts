/** The notebook file format, as far as the tasks need it. */
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { InvalidArgumentError, messageOf } from "../base/errors.ts";

/** The format lets any text be a string or a list of lines. */
export type Text = string | string[];

export interface Output {
  output_type: "stream" | "display_data" | "execute_result" | "error";
  name?: string;
  text?: Text;
  data?: Record<string, unknown>;
  metadata?: Record<string, unknown>;
  ename?: string;
  evalue?: string;
}

export interface Cell {
  cell_type: "markdown" | "code" | "raw";
  id?: string;
  metadata: Record<string, unknown>;
  source: Text;
  execution_count?: number | null;
  outputs?: Output[];
}

export interface Notebook {
  cells: Cell[];
  metadata: Record<string, unknown>;
  nbformat: number;
  nbformat_minor: number;
}

export function textOf(text: unknown): string {
  return Array.isArray(text) ? text.join("") : String(text ?? "");
}

export function readNotebook(path: string): Notebook {
  try {
    const notebook = JSON.parse(readFileSync(path, "utf8"));
    if (!Array.isArray(notebook.cells)) throw new Error("it has no cells");
    return notebook;
  } catch (error) {
    throw new InvalidArgumentError(`cannot read ${basename(path)}: ${messageOf(error)}`);
  }
}

/** Laid out as Jupyter saves it, so that saving from JupyterLab makes a small diff. */
export function formatNotebook(notebook: Notebook): string {
  return JSON.stringify(notebook, null, 1) + "\n";
}
