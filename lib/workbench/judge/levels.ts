// How much a kernel gets right. Each level includes those before it.
import { InvalidArgumentError } from "../../base/errors.ts";
import { quote } from "../../base/names.ts";
import { type Argument, type Call, takes } from "../../emulate/call.ts";

export const LEVEL_NAMES = [
  "squares",
  "whole-tiles",
  "any-shape",
  "alpha-beta",
  "strides",
  "blas",
] as const;
export type Level = typeof LEVEL_NAMES[number];

/** A level with `needs` applies only to a call that takes one of them. */
export const LEVELS: Record<Level, { title: string; typed: RegExp; needs?: Argument[] }> = {
  "squares": { title: "squares", typed: /^(?:0|square)/ },
  "whole-tiles": { title: "whole tiles", typed: /^(?:1|whole|tiles?$)/ },
  "any-shape": { title: "any shape", typed: /^(?:2|any|shapes?$)/ },
  "alpha-beta": { title: "α and β", typed: /^(?:3|alpha|beta|α|β)/, needs: ["alpha", "beta"] },
  "strides": {
    title: "strides and alignment",
    typed: /^(?:4|stride|align)/,
    needs: ["lda", "ldb", "ldc"],
  },
  "blas": { title: "BLAS rules", typed: /^(?:5|blas|all$)/, needs: ["alpha", "beta"] },
};

/** By its name, its title or its number. */
export function levelNamed(text: string): Level {
  const typed = String(text).trim().toLowerCase();
  const level = LEVEL_NAMES.find((name) => !/^\d./.test(typed) && LEVELS[name].typed.test(typed));
  if (level) return level;
  throw new InvalidArgumentError(
    `unknown level ${quote(typed)}; choose from ${LEVEL_NAMES.join(", ")}`,
  );
}

/** Our own two forms have no call, and are given every argument. */
export function given(call: Call | undefined, argument: Argument): boolean {
  return !call || takes(call, argument);
}

export function levelsOf(call: Call | undefined): Level[] {
  return LEVEL_NAMES.filter((level) =>
    LEVELS[level].needs?.some((each) => given(call, each)) ?? true
  ).filter((level) => !call?.fixedShape || level !== "any-shape" && level !== "strides");
}

/** 1 for whole tiles. Squares have 0, as no level has. */
export const getLevelNumber = (level: Level | undefined): number =>
  level ? LEVEL_NAMES.indexOf(level) : 0;

export function squareOnly(call: Call | undefined): boolean {
  return !call?.fixedShape && !(["M", "N", "K"] as const).every((size) => given(call, size));
}

export function isAbove(level: Level, other: Level): boolean {
  return LEVEL_NAMES.indexOf(level) > LEVEL_NAMES.indexOf(other);
}
