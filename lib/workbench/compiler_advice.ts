// Plain words for the compiler's errors that a newcomer to CUDA meets first.
import type { Diagnostic } from "../emulate/diagnostics.ts";
import type { Source } from "../emulate/source.ts";

const ADVICE: [message: RegExp, advice: (name: string, source: Source) => string | undefined][] = [
  [
    /^"(\w+)" has already been declared/,
    (name) => `${name} exists already. To set it, leave out the type: ${name} = …;`,
  ],
  [
    /__global__ function call must be configured/,
    () => "A kernel is not called but launched: kernel<<<blocks, threads>>>(arguments);",
  ],
  [/^identifier "(f?printf)" is undefined/, (name) => `${name} needs #include <stdio.h>.`],
  [
    /^identifier "([mnk]|[abc]|ld[abc]|alpha|beta)" is undefined/i,
    (name, { entry }) =>
      entry && `If ${name} means a part of the problem, write g.${name.toLowerCase()}.`,
  ],
  [
    /pointer-to-object type but it has type "(?:const )?float"/,
    () => "That is one [] too many. A matrix behind a pointer is one array: a[row * stride + col].",
  ],
];

/** For the first error only, since the others often follow from it. */
export function compilerAdvice(
  diagnostics: readonly Diagnostic[],
  source: Source,
): string | undefined {
  const message = diagnostics.find(({ severity }) => severity === "error")?.message ?? "";
  const [pattern, advice] = ADVICE.find(([pattern]) => pattern.test(message)) ?? [];
  return advice?.(pattern!.exec(message)![1], source);
}
