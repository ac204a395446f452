// Which tile parameters a rung has, and the combinations of them that a sweep tries.
import { InvalidArgumentError } from "../../base/errors.ts";
import { oneOf, quote } from "../../base/names.ts";
import { rungNames, rungSource } from "../../native/rungs.ts";

/** The values to try for each parameter. */
export type Sweep = Map<string, number[]>;

const MOST_CANDIDATES = 1000;
const TUNABLE = /^[^/\n]*\btunable\("(\w+)",.*$/gm;

/** Each `tunable("BM", 128);  // tune: 64 128`. One without such a comment has no values. */
export function parametersIn(source: string): Sweep {
  return new Map([...source.matchAll(TUNABLE)].map(([line, name]) => {
    const listed = /\/\/ tune:((?: +\d+)+)/.exec(line)?.[1].trim().split(/ +/) ?? [];
    return [name, listed.map(Number)];
  }));
}

export function parametersOf(rung: string): Sweep {
  return parametersIn(rungSource(rung));
}

export function defaultSweep(rung: string): Sweep {
  return new Map([...parametersOf(rung)].filter(([, values]) => values.length));
}

export function tunableRungs(): string[] {
  return rungNames().filter((rung) => defaultSweep(rung).size);
}

/** Reads "BM=64,128 BK=8". */
export function parseSweep(text: string, known: readonly string[]): Sweep {
  const sweep: Sweep = new Map();
  for (const item of text.trim().replace(/\s*([=,])\s*/g, "$1").split(/[\s;]+/)) {
    const [, name, values] = /^(\w+)=(\d{1,6}(?:,\d{1,6})*)$/.exec(item) ?? [];
    if (!name) throw new InvalidArgumentError(`${quote(item)} is not of the form BM=64,128`);
    if (sweep.has(name)) throw new InvalidArgumentError(`${name} is given twice`);
    sweep.set(oneOf("parameter", name, known), [...new Set(values.split(",").map(Number))]);
  }
  return sweep;
}

export function formatSweep(sweep: Sweep): string {
  return [...sweep].map(([name, values]) => `${name}=${values.join(",")}`).join(" ");
}

/** Every combination, each as settings such as "BM=64 BK=8". */
export function combinations(sweep: Sweep): string[] {
  const count = sweep.values().reduce((product, values) => product * values.length, 1);
  if (count > MOST_CANDIDATES) {
    throw new InvalidArgumentError(
      `${count} combinations are too many; the limit is ${MOST_CANDIDATES}`,
    );
  }
  return [...sweep].reduce(
    (heads, [name, values]) =>
      heads.flatMap((head) => values.map((v) => `${head} ${name}=${v}`.trim())),
    [""],
  );
}

/** Checks the rung's name, and gives the sweep that `text` asks for or else the rung's own. */
export function chooseSweep(rung: string, text?: string): Sweep {
  const known = [...parametersOf(oneOf("rung", rung, rungNames())).keys()];
  const sweep = text === undefined || !known.length ? defaultSweep(rung) : parseSweep(text, known);
  if (sweep.size === 0) {
    throw new InvalidArgumentError(`${rung} has no tile parameters to sweep; see --list`);
  }
  combinations(sweep);
  return sweep;
}
