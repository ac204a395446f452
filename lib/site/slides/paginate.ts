/** Divides a deck into slides, at the least total cost: neither crowded, nor nearly empty. */
import { BODY, COLUMN, COLUMN_GAP, GAP } from "./room.ts";
import type { Part, Unit } from "./units.ts";

/** Some of a unit's parts, from `from` up to but not including `to`. */
export interface Span {
  unit: Unit;
  from: number;
  to: number;
}

export interface Layout {
  spans: Span[];
  /** The size of the slide's picture, if it has one, over its own size. */
  scale?: number;
  /** The text is beside the picture, not above and below it. */
  beside?: boolean;
}

const COST = { slide: 1, emptiness: 2, innerHeading: 4, stray: 30, crowding: 25, shrinking: 8 };
/** A slide of nothing but prose needs this many characters. */
const LEAST_PROSE = 200;
/** The browser shrinks a slide that is fuller than 1. */
const MOST_FILL = 1.15;
const MOST_ENLARGEMENT = 1.6;
/** A picture gives up this much of its size to the text on its slide only to save a stray one. */
const MUCH_SHRINKING = 0.2;
const MOST_SHRINKING = 0.4;

const partsOf = ({ unit, from, to }: Span) => unit.parts.slice(from, to);

function total(spans: Span[], of: (part: Part) => number): number {
  return spans.flatMap(partsOf).reduce((sum, part) => sum + of(part), 0);
}

function heightOf(spans: Span[], of: (part: Part) => number): number {
  return spans.reduce((sum, { unit }) => sum + unit.overhead, total(spans, of) - GAP);
}

/** Undefined if the spans cannot share a slide. */
function arrange(spans: Span[]): { layout: Layout; cost: number } | undefined {
  // The first heading is the slide's title, and one straight under it is the rest of the title.
  const body = spans.slice(spans[0].unit.kind === "heading" ? 1 : 0);
  const count = (kind: Unit["kind"]) => body.filter(({ unit }) => unit.kind === kind).length;
  const isLeast = body.flatMap(partsOf).length - count("heading") <= 1;
  const height = heightOf(body, (part) => part.height);
  if (count("picture") > 1 || height > MOST_FILL * BODY.height && !isLeast) return undefined;
  const headings = count("heading") - Number(body[0]?.unit.kind === "heading");
  const base = COST.slide + COST.innerHeading * headings;

  const picture = body.find(({ unit }) => unit.picture)?.unit.picture;
  if (!picture) {
    const fill = height / BODY.height;
    const isStray = !count("rows") && total(body, (part) => part.prose ?? 0) < LEAST_PROSE;
    const misfit = fill > 1 ? COST.crowding * (fill - 1) : COST.emptiness * (1 - fill) ** 2;
    return { layout: { spans }, cost: base + misfit + (isStray ? COST.stray : 0) };
  }
  const fitted = (width: number, height: number) =>
    Math.min(width / picture.width, height / picture.height, MOST_ENLARGEMENT);
  const stacked = fitted(BODY.width, BODY.height - height);
  const column = heightOf(body.filter(({ unit }) => !unit.picture), (p) => p.narrow ?? Infinity);
  const aside = column <= BODY.height ? fitted(BODY.width - COLUMN - COLUMN_GAP, BODY.height) : 0;
  const scale = Math.max(stacked, aside);
  const shrinking = Math.max(0, 1 - scale / Math.min(fitted(BODY.width, BODY.height), 1.1));
  if (shrinking > MOST_SHRINKING && !isLeast) return undefined;
  const layout = { spans, scale, beside: aside > stacked };
  return {
    layout,
    cost: base + COST.shrinking * shrinking + (shrinking > MUCH_SHRINKING ? COST.stray / 2 : 0),
  };
}

export function paginate(units: Unit[]): Layout[] {
  const parts = units.flatMap((unit) => unit.parts.map((_, index) => ({ unit, index })));
  // best[i] is the cheapest way to show parts[i] and all that follow.
  const best: { cost: number; layout?: Layout; next: number }[] = [];
  best[parts.length] = { cost: 0, next: parts.length };
  for (let start = parts.length - 1; start >= 0; start--) {
    const { breakCost } = parts[start].unit.parts[parts[start].index];
    let spans: Span[] = [];
    for (let next = start + 1; next <= parts.length; next++) {
      const { unit, index } = parts[next - 1];
      const from = spans.at(-1)?.unit === unit ? spans.at(-1)!.from : index;
      spans = [...spans.filter((span) => span.unit !== unit), { unit, from, to: index + 1 }];
      const slide = arrange(spans);
      if (!slide) break;
      const stranded = unit.kind === "heading" && next < parts.length ? 3 * COST.stray : 0;
      const cost = breakCost + slide.cost + stranded + best[next].cost;
      if (cost < (best[start]?.cost ?? Infinity)) {
        best[start] = { cost, layout: slide.layout, next };
      }
    }
  }
  const layouts: Layout[] = [];
  for (let step = best[0]; step.layout; step = best[step.next]) layouts.push(step.layout);
  return layouts;
}
