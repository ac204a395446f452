/** Where a cell gets the source of a kernel. */
import { InvalidArgumentError } from "../base/errors.ts";
import { quote } from "../base/names.ts";
import * as starters from "../workbench/starters.ts";
import { checked } from "./cell.ts";
import { type Check, is, name, printable, text } from "./checks.ts";

export const starterName: Check = name("starter", starters.starterNames);

/** Keeps backslashes as typed, so that printf's "\n" reaches the compiler. */
export const cuda: typeof String.raw = checked("cuda", {
  source: is("text between backticks, with no brackets", (value) => "raw" in Object(value)),
  "...the values": printable,
}, String.raw);

export const starter: typeof starters.starter = checked(
  "starter",
  { rung: starterName },
  starters.starter,
);
export const solution: typeof starters.solution = checked(
  "solution",
  { rung: starterName },
  starters.solution,
);

/** As `source.replace(from, to)`, but `to` is taken as typed, and finding no `from` is an error. */
export const edited: (source: string, from: string | RegExp, to: string) => string = checked(
  "edited",
  {
    source: text,
    from: is("text or a pattern", (value) => typeof value === "string" || value instanceof RegExp),
    to: text,
  },
  (source, from, to) => {
    const isText = typeof from === "string";
    if (isText ? source.includes(from) : source.search(from) >= 0) {
      return source.replace(
        from,
        () => to,
      );
    }
    throw new InvalidArgumentError(`edited: the source has no ${isText ? quote(from) : from}`);
  },
);
