/** Users' names for things: checking them, suggesting the nearest, and quoting them back. */
import process from "node:process";
import { distance } from "fastest-levenshtein";
import { InvalidArgumentError } from "./errors.ts";

const LONGEST_ECHO = 60;

export function clip(text: string, length = 32): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** A name with nothing in it that would break a line or act on a terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}

/** Such as "a, b and 3 more". */
export function someNames(names: readonly string[], most = 6): string {
  const more = names.length > most ? ` and ${names.length - most} more` : "";
  return names.slice(0, most).join(", ") + more;
}

/** A user's text as it appears in a message: quoted, on one line and of bounded length. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_ECHO ? `${text.slice(0, LONGEST_ECHO)}…` : text);
}

/** The name most like `text`, or undefined when none is much like it. */
export function nearest(text: string, names: readonly string[]): string | undefined {
  const typed = text.slice(0, LONGEST_ECHO).toLowerCase();
  if (!typed) return undefined;
  const edits = (name: string) => distance(typed, name.toLowerCase());
  const ranked = names.toSorted((x, y) => edits(x) - edits(y));
  return ranked.find((name) => name.toLowerCase().startsWith(`${typed}_`)) ??
    ranked.find((name) => edits(name) <= 1) ??
    ranked.find((name) => name.toLowerCase().includes(typed)) ??
    ranked.find((name) => edits(name) <= Math.max(2, name.length / 2));
}

/** How the user starts a task. The installed command and `scripts/run` set SGEMM_COMMAND. */
export function invocation(task: string): string {
  return `${process.env.SGEMM_COMMAND ?? "deno task"} ${task}`;
}

/** Returns `text` if it is one of `names`, and otherwise throws with the nearest of them. */
export function oneOf<T extends string>(what: string, text: string, names: readonly T[]): T {
  const found = names.find((name) => name === text);
  if (found !== undefined) return found;
  const guess = nearest(String(text), names);
  const hint = guess ? `did you mean ${guess}?` : `choose from ${names.join(", ")}`;
  throw new InvalidArgumentError(`unknown ${what} ${quote(String(text))}; ${hint}`);
}
