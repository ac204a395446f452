// Values of host variables as expressions over other variables, so that a launch can be lifted out
// of the function that holds it.
import { getField, listChildren, type Node, type Parse } from "./parser.ts";
import type { Declaration } from "./program.ts";

/** One value of a variable. An assignment makes another. */
export interface Variable {
  name: string;
  type: string;
  /** Undefined if it is known only at run time. */
  value?: Expression;
  /** Those that were assigned or read. A dim3 has x, y and z. */
  fields: Map<string, Variable>;
  /** Set for a macro or a constant at file scope, which other code can name. */
  constant?: Declaration;
  /** Where its initializer is written. */
  initializer?: Node;
}

/** Source text, with variables in place of their names. */
export type Expression = (string | Variable)[];

/** An expression depends on a value that is known only at run time. */
export class UnknownValueError extends Error {}

export function createVariable(name: string, type = "", value?: Expression): Variable {
  return { name, type, value, fields: new Map() };
}

export const listVariables = (expression: Expression): Variable[] =>
  expression.filter((part) => typeof part !== "string");

/** The variable that an expression consists of, if it is nothing more. */
export function asVariable(expression: Expression | undefined): Variable | undefined {
  return expression?.length === 1 ? listVariables(expression).at(0) : undefined;
}

/** The variables that an expression depends on. The search does not look inside an `isLeaf`. */
export function listDependencies(
  expression: Expression,
  isLeaf: (variable: Variable) => boolean = () => false,
): Set<Variable> {
  const found = new Set(listVariables(expression));
  for (const variable of found) {
    if (isLeaf(variable)) continue;
    const parts = variable.type === "dim3" ? variable.fields.values() : variable.value ?? [];
    listVariables([...parts]).forEach(found.add, found);
  }
  return found;
}

export interface Rendering {
  /** The text that stands for each of these variables. */
  replacements: Map<Variable, string>;
  /** Whether a constant may be written as its name. */
  canName(name: string): boolean;
}

const ATOM = /^[\w.:<>]+$|^\w*\([^()]*\)$/;
const MAX_EXPRESSION_LENGTH = 4000;

/** C++ text in which every local variable is replaced by its value. */
export function render(expression: Expression, rendering: Rendering): string {
  const { replacements, canName } = rendering;
  const renderVariable = (variable: Variable): string => {
    const { name, type, value, fields, constant } = variable;
    if (replacements.has(variable)) return replacements.get(variable)!;
    const isIndependent = () => listDependencies([variable]).isDisjointFrom(replacements);
    if (constant && canName(name) && isIndependent()) return constant.scope + name;
    if (type === "dim3" && fields.size) {
      const extents = ["x", "y", "z"].map((axis) => renderVariable(fields.get(axis)!));
      return `dim3(${extents.join(", ").replace(/(?:, 1[uU]?)+$/, "")})`;
    }
    if (!value) throw new UnknownValueError(`${name} is known only at run time`);
    const text = render(value, rendering);
    if (/^(?:float|double)$/.test(type)) return `${type}(${text})`;
    const isTruncated = /int|size_t|long|unsigned/.test(type) && !type.endsWith("*") &&
      /\b(?:float|double|ceilf?|floorf?|sqrtf?|pow)\b|\d\./.test(text);
    return isTruncated ? `int(${text})` : text;
  };
  const text = expression.map((part) => {
    if (typeof part === "string") return part;
    const text = renderVariable(part);
    const isBare = expression.length === 1 || part.type === "typename" || ATOM.test(text);
    return isBare ? text : `(${text})`;
  }).join("");
  if (text.length > MAX_EXPRESSION_LENGTH) throw new UnknownValueError("an expression is too long");
  return text.replace(/\s+/g, " ").trim();
}

const OPERATORS: Partial<Record<string, (x: number, y: number) => number | boolean>> = {
  "+": (x, y) => x + y,
  "-": (x, y) => x - y,
  "*": (x, y) => x * y,
  "/": (x, y) => Math.trunc(x / y),
  "%": (x, y) => x % y,
  "<<": (x, y) => x * 2 ** y,
  ">>": (x, y) => x >> y,
  "==": (x, y) => x === y,
  "!=": (x, y) => x !== y,
  "<": (x, y) => x < y,
  ">": (x, y) => x > y,
  "<=": (x, y) => x <= y,
  ">=": (x, y) => x >= y,
};

function fold(node: Node | undefined): number {
  if (!node) return NaN;
  if (node.type === "true" || node.type === "false") return Number(node.type === "true");
  if (node.type === "number_literal") return Number(node.text.replace(/'|[ul]+$/gi, ""));
  if (node.type === "parenthesized_expression") return fold(listChildren(node)[0]);
  const [left, right] = ["left", "right"].map((side) => fold(getField(node, side)));
  const operator = OPERATORS[getField(node, "operator")?.text ?? ""];
  return operator && !isNaN(left + right) ? Number(operator(left, right)) : NaN;
}

export function parseExpression(text: string, parse: Parse): Node | undefined {
  const root = parse(`void _() { _ = ${text}\n; }`);
  return root.hasError
    ? undefined
    : getField(root.descendantsOfType("assignment_expression").at(0), "right");
}

/** The value of an integer constant expression. */
export function evaluate(expression: Expression, parse: Parse): number | undefined {
  try {
    const text = render(expression, { replacements: new Map(), canName: () => false });
    const value = fold(parseExpression(text, parse));
    return Number.isSafeInteger(value) ? value : undefined;
  } catch (error) {
    if (error instanceof UnknownValueError) return undefined;
    throw error;
  }
}
