/** Figures as horizontal bars, in a picture that fits a phone at its natural size. */
import { captioned, type Captions } from "./layout.ts";
import { type Color, type Drawing, EMPTY, line, rect, sketch, text, textWidth } from "./svg.ts";

export interface Bar {
  /** NaN leaves the bar empty. */
  value: number;
  /** Written at the bar's right. */
  label: string;
  color?: Color;
}

export interface BarsOptions extends Captions {
  groups: { name: string; bars: Bar[] }[];
  /** The value that fills a bar. By default, the largest. */
  full?: number;
  /** A dashed line across every bar. */
  mark?: number;
}

const PHONE_WIDTH = 330;

const NAME_HEIGHT = 18, BAR_HEIGHT = 15, PITCH = 17, GAP = 7;

export function bars(options: BarsOptions): Drawing {
  const { groups, mark } = options;
  const all = groups.flatMap((group) => group.bars);
  const full = options.full ?? Math.max(...all.map(({ value }) => value || 0));
  const room = PHONE_WIDTH - 4 - Math.max(...all.map(({ label }) => textWidth(label, 12)));
  const x = (value: number) => room * Math.min(1, value / full || 0);
  const shapes: string[] = [];
  let y = 0;
  for (const group of groups) {
    shapes.push(text(0, y + 8, group.name, { anchor: "start" }));
    y += NAME_HEIGHT;
    for (const { value, label, color = 0 } of group.bars) {
      shapes.push(
        rect(0, y, room, BAR_HEIGHT, { fill: EMPTY, stroke: "none" }),
        rect(0, y, x(value), BAR_HEIGHT, { fill: color, stroke: "none" }),
        mark === undefined ? "" : line(x(mark), y, x(mark), y + BAR_HEIGHT, { dashed: true }),
        text(room + 6, y + BAR_HEIGHT / 2, label, { anchor: "start", size: 12 }),
      );
      y += PITCH;
    }
    y += GAP;
  }
  return captioned(sketch(PHONE_WIDTH, y - GAP, shapes), options);
}
