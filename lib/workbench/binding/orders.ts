// The orders in which a candidate's slots may take the matrices and the sizes, likeliest first.
import { type Shape, shapeLabel } from "../../base/shapes.ts";
import type { Candidate } from "../../emulate/binding/candidate.ts";
import {
  getExtentName,
  isStride,
  splitWords,
  suggestExtent,
  suggestMatrix,
  suggestSize,
} from "../../emulate/binding/names.ts";
import type { MatrixName, SizeName } from "../../emulate/call.ts";

const DIMENSIONS = ["M", "N", "K"] as const;
const MAX_SHAPE_COUNT = 8;

/** Every list of `length` items of `values`. */
function listTuples<T>(values: readonly T[], length: number): T[][] {
  if (length === 0) return [[]];
  return listTuples(values, length - 1).flatMap((rest) => values.map((each) => [...rest, each]));
}

const sortByScore = <T>(items: T[], getScore: (item: T) => number): T[] =>
  items.map((item) => ({ item, score: getScore(item) })).sort((x, y) => y.score - x.score)
    .map(({ item }) => item);

/** One for each matrix that may be C. A layout stands in for the other order of A and B. */
export function listMatrixOrders({ matrices, origin }: Candidate): MatrixName[][] {
  if (origin === "given") return [["A", "B", "C"]];
  if (matrices.length === 4) return [["A", "B", "C", "C"]];
  const names = matrices.map(({ name }) => suggestMatrix(name));
  const writable = [2, 0, 1].filter((index) => !matrices[index].isConst);
  const named = writable.filter((index) => names[index] === "C");
  const outputs = new Set(
    names.includes("A") && named.length === 1 ? named : [...named, ...writable],
  );
  return [...outputs.size ? outputs : [2]].map((output) => {
    const [first, second] = [0, 1, 2].filter((index) => index !== output);
    const left = names[first] === "B" || names[second] === "A" ? second : first;
    return matrices.map((_, index) => index === output ? "C" : index === left ? "A" : "B");
  });
}

/** In `num_rows_P`, P may be the name of a matrix parameter. */
function suggestSizes(
  { sizes, matrices }: Candidate,
  order: MatrixName[],
): (SizeName | undefined)[] {
  return sizes.map(({ name }) => {
    const extent = suggestExtent(name);
    const index = matrices.findIndex((each) => splitWords(name).includes(each.name.toLowerCase()));
    return extent && index >= 0 ? getExtentName(order[index], extent) : suggestSize(name);
  });
}

/** `matrixOrder` is one of listMatrixOrders. */
export function listSizeOrders(candidate: Candidate, matrixOrder: MatrixName[]): SizeName[][] {
  const { sizes } = candidate;
  const suggested = suggestSizes(candidate, matrixOrder);
  const free = [...sizes.keys()].filter((index) => !isStride(suggested[index]));
  const tuples = listTuples(DIMENSIONS, free.length)
    .filter((tuple) => new Set(tuple).size === Math.min(tuple.length, DIMENSIONS.length));
  const getDefault = (position: number) => free.length === 1 ? "N" : DIMENSIONS[position % 3];
  const ranked = sortByScore(tuples, (tuple) =>
    tuple.reduce(
      (score, size, position) =>
        score + 8 * Number(size === suggested[free[position]]) +
        Number(size === getDefault(position)),
      0,
    ));
  return ranked
    .map((tuple) => suggested.map((size, index) => tuple[free.indexOf(index)] ?? size));
}

/** The shapes that a candidate's fixed sizes can make. */
export function listFixedShapes({ fixedSizes }: Candidate): Shape[] {
  const distinctCount = new Set(fixedSizes.map(({ value }) => value)).size;
  const ranked = sortByScore(listTuples(fixedSizes.slice(0, 6), 3), (tuple) =>
    tuple.reduce(
      (score, { name, value }, position) =>
        score + Number(suggestSize(name) === DIMENSIONS[position]) + Math.log2(value) / 100,
      new Set(tuple.map(({ value }) => value)).size === Math.min(distinctCount, 3) ? 2 : 0,
    ));
  const shapes = ranked.map(([m, n, k]) => ({ m: m.value, n: n.value, k: k.value }));
  return [...new Map(shapes.map((shape) => [shapeLabel(shape), shape])).values()]
    .slice(0, MAX_SHAPE_COUNT);
}

/** Whether each size gets the value that the author gives it. */
export function isConsistent({ sizes }: Candidate, order: SizeName[], { m, n, k }: Shape): boolean {
  const values: Partial<Record<SizeName, number>> = { M: m, N: n, K: k };
  return sizes.every(({ value }, index) => (values[order[index]] ?? value) === value || !value);
}

/** Whether there is one way to take its fixed sizes for m, n and k. */
export function isFixedShapeCertain({ fixedSizes }: Candidate): boolean {
  const names = new Set(fixedSizes.map(({ name }) => suggestSize(name)));
  return new Set(fixedSizes.map(({ value }) => value)).size === 1 ||
    new Set(DIMENSIONS).isSubsetOf(names);
}
