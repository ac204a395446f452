// A copy of a user's file and headers in scratch space, which may be edited line by line. The
// user's own files are only read, and every line keeps its number.
import * as fs from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { InvalidArgumentError } from "../../base/errors.ts";
import { printable } from "../../base/names.ts";
import { KERNELS_DIR } from "../../native/rungs.ts";
import type { FileLookup } from "../diagnostics.ts";
import { normalizeSource } from "../saved_text.ts";
import { formatDefines, includeFlags, type Source, toSafeName } from "../source.ts";
import { listIncludes, type Parse } from "./parser.ts";
import { Project } from "./project.ts";

export interface UserFile {
  path: string;
  /** Its name in compiler logs and in PTX. */
  label: string;
  /** Its name in messages: its path from the kernel's directory. */
  name: string;
  lines: string[];
  includes: string[];
  /** New text for lines, by line number. */
  edits: Map<number, string>;
}

const MAX_FILE_COUNT = 500;

export class SourceTree {
  readonly project: Project;
  readonly primary: UserFile;
  readonly files = new Map<string, UserFile>();
  /** The files that the translation unit includes, in order. */
  roots: UserFile[];
  readonly #source: Source;
  readonly #parse: Parse;
  readonly #directory: string;
  readonly #scratch: string;
  readonly #includeDirectories: string[];
  /** The -D options as a file, so that the parser sees them too. */
  readonly #definitions: UserFile[] = [];
  readonly #links = new Map<string, string>();

  constructor(source: Source, parse: Parse, scratch: string) {
    const { includeDir, includeDirectories = [], embeddedHeaders = {} } = source;
    const directory = includeDir && fs.realpathSync(includeDir);
    [this.#source, this.#parse, this.#scratch] = [source, parse, scratch];
    this.#directory = directory ?? "/notebook";
    this.#includeDirectories = [this.#directory, ...includeDirectories];
    this.project = new Project(directory);
    for (const [name, text] of Object.entries(embeddedHeaders)) {
      this.#create(resolve(this.#directory, name), text);
    }
    const path = join(this.#directory, basename(source.givenName ?? source.fileName));
    this.primary = Object.assign(this.#create(path, source.text), {
      label: source.fileName,
      name: source.fileName,
    });
    this.roots = [this.primary];
    if (source.defines?.length) {
      this.#definitions.push(this.#create(join(this.#directory, "-D"), formatDefines(source)));
    }
    this.#followIncludes();
  }

  #create(path: string, raw: string): UserFile {
    const text = normalizeSource(raw);
    const file = {
      path,
      label: `/user/${this.files.size}/${toSafeName(basename(path))}`,
      name: printable(relative(this.#directory, path)),
      lines: text.split("\n"),
      includes: listIncludes(this.#parse(text)),
      edits: new Map(),
    };
    this.files.set(path, file);
    return file;
  }

  #load(path: string): UserFile | undefined {
    if (this.files.has(path) || this.files.size >= MAX_FILE_COUNT) return this.files.get(path);
    const text = this.project.read(path);
    return text === undefined ? undefined : this.#create(path, text);
  }

  /** Loads every header that a loaded file names. Ours are left to the include path. */
  #followIncludes(): void {
    for (const { path, includes } of this.files.values()) {
      for (const name of includes.filter((name) => !fs.existsSync(join(KERNELS_DIR, name)))) {
        [dirname(path), ...this.#includeDirectories].some((each) =>
          this.#load(resolve(each, name))
        );
      }
    }
  }

  /** Loads one more file, with its headers. */
  add(path: string): UserFile {
    const file = this.#load(path);
    if (!file) throw new InvalidArgumentError(`cannot read ${path} as a source of at most 1 MiB`);
    this.#followIncludes();
    return file;
  }

  addIncludeDirectory(directory: string): void {
    this.#includeDirectories.push(directory);
    this.#followIncludes();
  }

  getRelativePath(path: string): string {
    return relative(this.#directory, path) || ".";
  }

  /** nvcc hands its arguments to a shell, so a copied directory goes by a link with a plain name. */
  #linkDirectory(directory: string): string {
    return this.#links.getOrInsertComputed(directory, () => {
      const [link, copy] = [`directory${this.#links.size}`, join("tree", directory)];
      fs.mkdirSync(join(this.#scratch, copy), { recursive: true });
      fs.symlinkSync(copy, join(this.#scratch, link));
      return link;
    });
  }

  /** An `#include` line that finds the copy of `file` from anywhere. */
  formatInclude(file: UserFile): string {
    const name = basename(file.path);
    const safeName = toSafeName(name) === name ? name : `.${file.label.replaceAll("/", "_")}`;
    const path = join(this.#linkDirectory(dirname(file.path)), safeName);
    const link = join(this.#scratch, path);
    if (safeName !== name && !fs.lstatSync(link, { throwIfNoEntry: false })) {
      fs.symlinkSync(name, link);
    }
    return `#include "${path}"`;
  }

  /**
   * Writes the copies, with `omitted` lines left empty. Returns the text of the translation unit
   * and the compiler's flags for it.
   */
  write(omitted = new Map<UserFile, Set<number>>()): { text: string; flags: string[] } {
    for (const file of this.files.values()) {
      const lines = file.lines.map((line, index) =>
        omitted.get(file)?.has(index + 1) ? "" : file.edits.get(index + 1) ?? line
      );
      // Sources that were written to be compiled apart may share a header that has no guard.
      const guard = this.roots.length > 1 ? "#pragma once\n" : "";
      const path = join(this.#scratch, "tree", file.path);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, `${guard}#line 1 "${file.label}"\n${lines.join("\n")}\n`);
    }
    const copies = this.#includeDirectories.map((each) => this.#linkDirectory(each));
    return {
      text: [...this.#definitions, ...this.roots].map((file) => this.formatInclude(file)).join(
        "\n",
      ),
      flags: [
        ...[...copies, "."].map((link) => `-I${join(this.#scratch, link)}`),
        // The originals come last, for an include through a macro.
        ...includeFlags(this.#source, this.#scratch),
      ],
    };
  }

  findByLabel(label: string): UserFile | undefined {
    return this.files.values().find((file) => file.label === label);
  }

  readonly lookUpFile: FileLookup = (label) => this.findByLabel(label);
}
