// Compiler logs, reduced to what concerns the user's own lines.
import { basename } from "node:path";
import { SgemmError } from "../base/errors.ts";
import { describeForeignCharacter } from "./saved_text.ts";

export interface Diagnostic {
  severity: "error" | "warning";
  message: string;
  /** Set, with the text of the line, if it is in another of the user's files than the kernel's. */
  file?: string;
  lineText?: string;
  /** An error inside a header that is not the user's is put on the line that led there. */
  line?: number;
}

/** The user's file that a compiler's log calls `label`, with its name for messages. */
export type FileLookup = (label: string) => { name: string; lines: string[] } | undefined;

export class CompileError extends SgemmError {
  override name = "CompileError";
  readonly diagnostics: readonly Diagnostic[];
  readonly log: string;

  constructor(diagnostics: readonly Diagnostic[], log = "") {
    super(diagnostics[0].message);
    this.log = log;
    this.diagnostics = diagnostics;
  }
}

/** NVRTC and nvcc write `file(12): error:`, and g++ `file:12:3: error:`. */
const HEADING =
  /^(.+?)(?:\((\d+)\)|:(\d+)(?::\d+)?): (?:catastrophic |fatal )?(error|warning)(?: #[\w-]+)?: (.*)/;
const FROM_ASSEMBLER = /^ptxas.*?\b(?:error|fatal)\s*: (.*)/;

const MENTION = /at line (\d+) of (.+)$|(?:^|from )(\S.*?):(\d+)/;

export function parseLog(log: string, fileName: string, lookUpFile?: FileLookup): Diagnostic[] {
  type Location = Pick<Diagnostic, "file" | "line" | "lineText">;
  const locate = (label: string, line: number): Location | undefined => {
    const other = lookUpFile?.(label);
    if ((other?.name ?? basename(label)) === fileName) return { line };
    return other && { file: other.name, line, lineText: other.lines[line - 1] };
  };
  const found: Diagnostic[] = [];
  let context: Location | undefined; // g++ says "required from" before an error, NVRTC after it
  for (const text of log.split("\n")) {
    const heading = HEADING.exec(text);
    const assembler = FROM_ASSEMBLER.exec(text);
    const [, lineAfter, labelAfter, labelBefore, lineBefore] = MENTION.exec(text) ?? [];
    const last = found.at(-1);
    if (heading) {
      const [, label, inParentheses, afterColon, severity, message] = heading;
      const location = locate(label, Number(inParentheses ?? afterColon)) ?? context;
      found.push({ severity: severity as Diagnostic["severity"], message, ...location });
    } else if (assembler) {
      found.push({ severity: "error", message: assembler[1] });
    } else if (lineAfter && last && last.line === undefined) {
      Object.assign(last, locate(labelAfter, Number(lineAfter)));
    } else if (lineBefore) {
      context = locate(labelBefore, Number(lineBefore)) ?? context;
    }
  }
  const keyed = found.map((each) => [[each.file, each.line, each.message].join(), each] as const);
  return [...new Map(keyed).values()];
}

/** The error for a compilation that failed, even if its log has no line that can be parsed. */
export function compileError(log: string, fileName: string, lookUpFile?: FileLookup): CompileError {
  const errors = parseLog(log, fileName, lookUpFile).filter(({ severity }) => severity === "error");
  const message = log.trim().split("\n").slice(0, 3).join(" ") || "the compiler failed";
  return new CompileError(errors.length ? errors : [{ severity: "error", message }], log);
}

const formatLine = (line: number, text = "") =>
  `${String(line).padStart(5)} | ${text.trim().slice(0, 160)}`;

/** The user's line with its number, as it is quoted under a message. */
export function quoteLine(source: string, line: number): string {
  return formatLine(line, source.split("\n")[line - 1]);
}

export function formatDiagnostic(found: Diagnostic, fileName: string, source: string): string {
  const { severity, message, file = fileName, line } = found;
  if (line === undefined) return `${file}: ${severity}: ${message}`;
  const text = found.file ? found.lineText ?? "" : source.split("\n")[line - 1] ?? "";
  const character = severity === "error" && describeForeignCharacter(text);
  return [`${file}:${line}: ${severity}: ${message}`, formatLine(line, text), character]
    .filter(Boolean).join("\n");
}
