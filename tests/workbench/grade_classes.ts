/** Builds classes and archives, and lists what `grade` would judge in them, with no compiler. */
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, relative } from "node:path";
import { TextReader, Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from "@zip.js/zip.js";
import { Staging } from "../../lib/workbench/grade/staging.ts";
import { findSubmissions, type Submission } from "../../lib/workbench/grade/submissions.ts";
import { run, Sandbox } from "../fixtures/sandbox.ts";

export type Contents = Record<string, string | Uint8Array>;

export const defineGemm = (name = "product"): string =>
  `__global__ void ${name}(float* a, float* b, float* c, int n) {
  for (int i = 0; i < n; ++i) c[0] += a[i] * b[i];
}\n`;
export const GEMM: string = defineGemm();

export async function createZip(contents: Contents, options = {}): Promise<Uint8Array> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false, ...options });
  for (const [name, content] of Object.entries(contents)) {
    const isText = typeof content === "string";
    await writer.add(name, isText ? new TextReader(content) : new Uint8ArrayReader(content));
  }
  return await writer.close();
}

export function writeContents(box: Sandbox, contents: Contents, directory = "class"): void {
  for (const [name, content] of Object.entries(contents)) {
    box.write(`${directory}/${name}`, content);
  }
}

export function createTar(contents: Contents, ...flags: string[]): Buffer {
  using box = new Sandbox();
  writeContents(box, contents);
  run(["tar", "-cf", box.path("out"), ...flags, "-C", box.path("class"), "."]);
  return readFileSync(box.path("out"));
}

export interface Inspected {
  /** For each student, the name of the file to judge, or the reason that there is none. */
  rows: Record<string, string>;
  notes: Record<string, string>;
  /** For each student, the files that the sandbox may read. */
  readable: Record<string, string[]>;
  ignored: string[];
}

function listReadable(submission: Submission): string[] {
  const paths = "path" in submission ? submission.submissionPaths! : [];
  return paths.flatMap((path) =>
    statSync(path).isDirectory()
      ? readdirSync(path, { recursive: true, withFileTypes: true })
        .filter((entry) => !entry.isDirectory())
        .map(({ parentPath, name }) => relative(path, `${parentPath}/${name}`))
      : basename(path)
  ).sort();
}

export async function inspectInput(input: string, file?: string): Promise<Inspected> {
  using staging = new Staging();
  const { submissions, ignored } = await findSubmissions(input, { rung: "v2_smem", file }, staging);
  const mapStudents = <T>(getValue: (each: Submission) => T) =>
    Object.fromEntries(submissions.map((each) => [each.student, getValue(each)]));
  const rows = mapStudents((each) => "refusal" in each ? each.refusal.reason : each.name);
  if (Object.keys(rows).length < submissions.length) throw new Error("a student has two rows");
  const notes = mapStudents(({ notes }) => notes.join(" "));
  return { rows, notes, readable: mapStudents(listReadable), ignored };
}

export async function inspectClass(contents: Contents, file?: string): Promise<Inspected> {
  using box = new Sandbox();
  writeContents(box, contents);
  return await inspectInput(box.path("class"), file);
}
