/**
 * The boundary between a cell and the library. The kernel checks no types, so arguments are checked
 * here; an error is shown without our stack; and Jupyter's Stop ends the call, not the kernel.
 */
import { InvalidArgumentError, SgemmError, within } from "../base/errors.ts";
import { untilInterrupt } from "../base/stop.ts";
import type { Check } from "./checks.ts";

/** A check for each parameter, by name. A last name that starts with "..." takes the rest. */
export type Signature = Record<string, Check>;

function checkArguments(signature: Signature, given: unknown[]): void {
  const names = Object.keys(signature);
  // As the callback of `map`, a function is also given an index and the array.
  const [item, index, array] = given;
  const mapped = Array.isArray(array) && typeof index === "number" && Object.is(array[index], item);
  const args = mapped && names.length === 1 ? [item] : given;
  for (const [i, name] of names.entries()) {
    if (!name.startsWith("...")) signature[name](args[i], name);
    else return args.slice(i).forEach((arg) => signature[name](arg, `each of ${name.slice(3)}`));
  }
  if (mapped || args.slice(names.length).every((arg) => arg === undefined)) return;
  throw new InvalidArgumentError(
    `it takes ${names.length ? `only (${names.join(", ")})` : "no arguments"}`,
  );
}

/** An error that was thrown on purpose says all that there is to know in its message. */
function withoutStack(error: unknown): unknown {
  if (error instanceof SgemmError) error.stack = String(error);
  return error;
}

/** `call`, which gives a value at once, as cells get it. */
export function checked<Call extends (...args: never[]) => unknown>(
  name: string,
  signature: Signature,
  call: Call,
): Call {
  return ((...args: never[]) => {
    try {
      within(name, () => checkArguments(signature, args));
      return call(...args);
    } catch (error) {
      throw withoutStack(error);
    }
  }) as Call;
}

/** `call`, which is awaited, as cells get it. Stop sends SIGINT to the kernel and its children. */
export function stoppable<Call extends (...args: never[]) => Promise<unknown>>(
  name: string,
  signature: Signature,
  call: Call,
): Call {
  const run = checked(name, signature, call);
  return ((...args: never[]) =>
    untilInterrupt(() => run(...args)).catch((error) =>
      Promise.reject(withoutStack(error))
    )) as Call;
}

type Awaitable = (...args: never[]) => Promise<unknown>;

/** The type checker demands a signature for each public method that is awaited. */
export type Signatures<T> = {
  [Name in keyof T as T[Name] extends Awaitable ? Name : never]: Signature;
};

/** Makes each such method of `target` {@link stoppable}. */
export function withStoppableMethods<T extends object>(target: T, signatures: Signatures<T>): T {
  for (const [name, signature] of Object.entries<Signature>(signatures)) {
    const method = (target[name as keyof T] as Awaitable).bind(target);
    Object.defineProperty(target, name, { value: stoppable(name, signature, method) });
  }
  return target;
}
