/** Reads `constexpr` integers out of CUDA source, so that pictures and sums follow the kernel. */
import { InvalidArgumentError } from "../base/errors.ts";
import { nearest } from "../base/names.ts";

const SIZES: Record<string, number> = {
  __half: 2,
  half: 2,
  __half2: 4,
  float: 4,
  int: 4,
  uint32_t: 4,
  unsigned: 4,
  double: 8,
  float2: 8,
  uint64_t: 8,
  float4: 16,
};

const OPERATORS: Record<string, (x: number, y: number) => number>[] = [
  { "<<": (x, y) => x * 2 ** y, ">>": (x, y) => Math.floor(x / 2 ** y) },
  { "+": (x, y) => x + y, "-": (x, y) => x - y },
  { "*": (x, y) => x * y, "/": (x, y) => Math.trunc(x / y), "%": (x, y) => x % y },
];

const FUNCTIONS: Record<string, (...values: number[]) => number> = {
  tunable: (fallback) => fallback,
  ceilDiv: (x, y) => Math.ceil(x / y),
  roundUp: (x, y) => Math.ceil(x / y) * y,
};

/** Evaluates C++ integer arithmetic, and stops at the first token that is not part of it. */
function evaluate(tokens: string[], lookUp: (name: string) => number): number {
  function operand(): number {
    const token = tokens.shift() ?? "";
    if (token === "-") return -operand();
    if (/^\d/.test(token)) return Number(token.replace(/'|[ul]+$/gi, ""));
    if (token === "sizeof") return SIZES[tokens.splice(0, 3)[1]] ?? NaN;
    if (token === "(") return list()[0];
    if (Object.hasOwn(FUNCTIONS, token) && tokens.shift() === "(") {
      return FUNCTIONS[token](...list());
    }
    return /^\w+$/.test(token) ? lookUp(token) : NaN;
  }
  function list(): number[] {
    const value = binary(0);
    const next = tokens.shift();
    return next === "," ? [value, ...list()] : [next === ")" ? value : NaN];
  }
  function binary(level: number): number {
    if (level === OPERATORS.length) return operand();
    let value = binary(level + 1);
    while (Object.hasOwn(OPERATORS[level], tokens[0])) {
      value = OPERATORS[level][tokens.shift()!](value, binary(level + 1));
    }
    return value;
  }
  const value = binary(0);
  return tokens.length === 0 || tokens[0] === "," ? value : NaN;
}

/** The value of the first `constexpr` integer called `name` in `source`. */
export function constantIn(source: string, name: string, pending: string[] = []): number {
  const code = source.replace(/\/\/.*|"\w+",/g, "");
  const declared = /^\w+$/.test(name) &&
    new RegExp(`constexpr\\s+(?:[\\w:]+\\s+)+(?:[^;{]*,\\s*)??${name}\\s*=([^;]*);`).exec(code);
  if (!declared || pending.includes(name)) {
    const names = [...code.matchAll(/constexpr\s[^;{]*;/g)].flatMap(([line]) =>
      line.match(/\w+(?=\s*=)/g) ?? []
    );
    const guess = !declared && nearest(name, names);
    throw new InvalidArgumentError(
      `the source gives no value for the constant ${name}${
        guess ? `; did you mean ${guess}?` : ""
      }`,
    );
  }
  const tokens = declared[1].match(/\d[\w'.]*|\w+|<<|>>|\S/g) ?? [];
  const value = evaluate(tokens, (other) => constantIn(source, other, [...pending, name]));
  if (Number.isInteger(value)) return value;
  throw new InvalidArgumentError(`${name} is not integer arithmetic: ${declared[1].trim()}`);
}
