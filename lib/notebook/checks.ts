/** What an argument may be. */
import { inspect } from "node:util";
import { InvalidArgumentError } from "../base/errors.ts";
import { checkInteger, type Range } from "../base/integers.ts";
import { clip, nearest, oneOf } from "../base/names.ts";
import { type Call, toCall, toShape } from "../base/shapes.ts";
import { familyNames, kernelNames } from "../native/registry.ts";
import { rungNames } from "../native/rungs.ts";
import { METRIC_KEYS } from "../results/mod.ts";

/** Throws an InvalidArgumentError, in which the value is called `what`, unless the value fits. */
export type Check = (value: unknown, what: string) => void;

function described(value: unknown): string {
  if (value instanceof Promise) return "a promise; is an await missing?";
  if (typeof value === "function") return "a function";
  return clip(inspect(value, { depth: 0, breakLength: Infinity }), 60);
}

export function is(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value, what) => {
    if (fits(value)) return;
    throw new InvalidArgumentError(
      value === undefined
        ? `${what} is missing; give ${wanted}`
        : `${what} must be ${wanted}, not ${described(value)}`,
    );
  };
}

const ofType = (wanted: string, ...types: string[]) =>
  is(wanted, (value) => types.includes(typeof value));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value) &&
  !(value instanceof Promise);

export const text: Check = ofType("text", "string");
export const flag: Check = ofType("true or false", "boolean");
export const callback: Check = ofType("a function", "function");
/** NaN is a figure that was not measured. */
export const number: Check = ofType("a number", "number");
export const finite: Check = is("a finite number", Number.isFinite);
export const printable: Check = ofType(
  "text or a number",
  "string",
  "number",
  "boolean",
  "undefined",
);
export const pattern: Check = is("a pattern such as /^LDS/", (value) => value instanceof RegExp);
export const anything: Check = () => {};

export function integer(range: Range = {}): Check {
  return (value, what) => void checkInteger(what, value, range);
}

export function optional(check: Check): Check {
  return (value, what) => value === undefined || check(value, what);
}

export function list(check: Check, least: 0 | 1 = 0): Check {
  const array = is(
    least ? "an array with at least one item" : "an array",
    (value) => Array.isArray(value) && value.length >= least,
  );
  return (value, what) => {
    array(value, what);
    (value as unknown[]).forEach((item, i) => check(item, `${what}[${i}]`));
  };
}

type Fields = Record<string, Check>;

function object(required: Fields, others: Fields, isOpen: boolean): Check {
  const names = Object.keys({ ...required, ...others });
  return (value, what) => {
    is(`an object with ${names.join(", ")}`, isRecord)(value, what);
    const given = value as Record<string, unknown>;
    const absent = names.filter((name) => !(name in given));
    for (const key of Object.keys(given)) {
      const isMistyped = key.length > 3 && nearest(key, absent) !== undefined;
      if (!isOpen || isMistyped) oneOf("option", key, names);
    }
    for (const [name, check] of Object.entries(required)) check(given[name], name);
    for (const [name, check] of Object.entries(others)) optional(check)(given[name], name);
  };
}

/** An object with each of `required`, any of `others` and nothing else. */
export const fields = (required: Fields, others: Fields = {}): Check =>
  object(required, others, false);

/** A last argument that may be left out, as may each of its fields. */
export const options = (others: Fields): Check => optional(fields({}, others));

/** As `fields`, for the user's own data, which may hold more so long as it is no slip of a name. */
export const record = (required: Fields, others: Fields = {}): Check =>
  object(required, others, true);

export function name(kind: string, names: () => readonly string[]): Check {
  return (value, what) => {
    ofType(`the name of a ${kind}`, "string")(value, what);
    oneOf(kind, value as string, names());
  };
}

export const rung: Check = name("rung", rungNames);
/** A recorded run may have rungs that the library in use lacks. */
export const kernel: Check = name("kernel", () => [...new Set([...rungNames(), ...kernelNames()])]);
export const metric: Check = name("metric", () => METRIC_KEYS);
export const family: Check = name("family of inputs", () => [...familyNames(), "all"]);

function readBy(read: (value: Call | number | string) => unknown): Check {
  const readable = is(
    'a shape such as 4096 or "256x384x640"',
    (value) => isRecord(value) || ["string", "number"].includes(typeof value),
  );
  return (value, what) => {
    readable(value, what);
    read(value as Call | number | string);
  };
}

export const shape: Check = readBy(toShape);
/** A shape, with or without a layout, a batch and β. */
export const call: Check = readBy(toCall);

export const drawing: Check = is(
  "a drawing, such as draw.grid gives",
  (value) =>
    isRecord(value) && typeof value.body === "string" &&
    [value.width, value.height].every(Number.isFinite),
);
