// What identifiers suggest. Names order the probes and are evidence of intent; only a probe's
// result makes a kernel correct.
import type { MatrixName, SizeName } from "../call.ts";

/** "numARows" gives ["num", "a", "rows"]. */
export function splitWords(identifier: string): string[] {
  return (identifier.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? [])
    .map((word) => word.toLowerCase());
}

const hasWord = (identifier: string, pattern: RegExp) =>
  splitWords(identifier).some((word) => pattern.test(word));

export const suggestsProduct = (name: string): boolean =>
  /gemm|mat(?:rix)?_?mul|mmul/i.test(name) || hasWord(name, /^(?:mm|mult|multiply|product)$/);

/** An operation that has a product in it, but whose result is not C = αAB + βC. */
export const suggestsOtherOperation = (name: string): boolean =>
  /gemv|batch|sparse|relu|gelu|softmax|attention|conv\d|convol|syrk|trsm|backward/i.test(name) ||
  hasWord(name, /^(?:bmm|bias|conv|matvec|elementwise|hadamard)$/);

export const suggestsTransposition = (name: string): boolean =>
  /transpos|col(?:umn)?_?major/i.test(name) ||
  hasWord(name, /^(?:tn|nt|tt|bt|trans[ab]?|weights?)$/) || /(?:^|_)[AaBb](?:_[Tt]|T)$/.test(name);

/** A setting of the kernel or of the run, rather than a size of the problem. */
export const suggestsSetting = (name: string): boolean =>
  /^[BTW][MNK]$|block|tile|thread|warp|batch/i.test(name) ||
  hasWord(
    name,
    /^(?:bs|ts|tb|blk|grid|kernel|version|variant|mode|algo|iters?|iterations?|repeats?|reps|runs|stages?|swizzle|splits?|trans[ab]?|device|seed|warmup|pad|unroll|factor|coarse|wmma|mma|skew|chunk)$/,
  );

/** The count of a batch, which the judge's calls set to 1. */
export const suggestsBatch = (name: string): boolean => /batch/i.test(name);

export const suggestsSmCount = (name: string): boolean =>
  /multi_?processor/i.test(name) || hasWord(name, /^sms?$/) || /SMs/.test(name);

export function suggestScalar(name: string): "alpha" | "beta" | undefined {
  return (["alpha", "beta"] as const).find((each) => name.toLowerCase().includes(each));
}

const MATRIX_WORDS: Record<MatrixName, RegExp> = {
  A: /^(?:a|d?a[dt]?|left|lhs)$/,
  B: /^(?:b|d?b[dt]?|right|rhs)$/,
  C: /^(?:c|dc|cd|out|output|res|result|dst|dest|p|pd)$/,
};

export function suggestMatrix(name: string): MatrixName | undefined {
  return (["A", "B", "C"] as const).find((matrix) => hasWord(name, MATRIX_WORDS[matrix]));
}

const EXTENTS = {
  rows: { A: "M", B: "K", C: "M" },
  cols: { A: "K", B: "N", C: "N" },
  stride: { A: "lda", B: "ldb", C: "ldc" },
} as const;

export function suggestExtent(name: string): keyof typeof EXTENTS | undefined {
  if (hasWord(name, /^(?:ld|stride|pitch)$/)) return "stride";
  if (hasWord(name, /^(?:n?rows?|height|h|y)$/)) return "rows";
  return hasWord(name, /^(?:n?cols?|columns?|width|w|x)$/) ? "cols" : undefined;
}

export const getExtentName = (matrix: MatrixName, extent: keyof typeof EXTENTS): SizeName =>
  EXTENTS[extent][matrix];

export function suggestSize(name: string): SizeName | undefined {
  const words = splitWords(name);
  const stride = (["lda", "ldb", "ldc"] as const).find((each) => words.includes(each));
  const [matrix, extent] = [suggestMatrix(name), suggestExtent(name)];
  if (stride || matrix && extent) return stride ?? getExtentName(matrix!, extent!);
  const letter = (["M", "N", "K"] as const).find((each) => words.includes(each.toLowerCase()));
  if (hasWord(name, /^(?:inner|depth|common|shared)$/)) return "K";
  return extent === "rows" ? "M" : extent === "cols" ? "N" : letter;
}

export const isStride = (size: unknown): boolean => /^ld[abc]$/.test(String(size));
