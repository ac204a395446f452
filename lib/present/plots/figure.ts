// What every figure shares: its type, its colours and its heading.
import type { PrecisionClass } from "../../native/rungs.ts";
import { plainText, textWidth, wrap } from "./text.ts";

/** Attributes of a Plotly trace, axis, annotation or shape. */
export type Attributes = Record<string, unknown>;

export interface Layout extends Attributes {
  width: number;
  height: number;
}

/** Plotly's JSON, and a sentence for readers who cannot see the picture. */
export interface Figure {
  data: Attributes[];
  layout: Layout;
  alt: string;
}

export interface FigureOptions {
  /** Plain text, in place of the figure's own title. */
  title?: string;
  /** Marks the data as recorded earlier, not measured here. */
  recorded?: boolean;
  /** The kernel to draw attention to. */
  highlight?: string;
}

export const WIDTH = 900;
export const FONT_SIZE = 12;

export const INK = "#1f2933";
export const MUTED = "#5f6b76";
export const GRID = "#e4e7eb";
export const BASELINE = "#6b7580";

/** Okabe and Ito's colours, which stay apart under the common kinds of colour blindness. */
export const PALETTE: readonly string[] = [
  "#0072b2",
  "#d55e00",
  "#009e73",
  "#cc79a7",
  "#e69f00",
  "#56b4e9",
  "#3d3d3d",
];

export const CLASS_STYLE: Record<PrecisionClass, { name: string; color: string; symbol: string }> =
  {
    "fp32": { name: "FP32", color: PALETTE[0], symbol: "circle" },
    "fp32-split": { name: "FP32-accurate on tensor cores", color: PALETTE[1], symbol: "diamond" },
    "reduced": { name: "reduced precision", color: PALETTE[2], symbol: "triangle-up" },
  };

/** `from` mixed with `to`; both are #rrggbb. */
export function blend(from: string, to: string, share: number): string {
  const channel = (at: number): string => {
    const [a, b] = [from, to].map((color) => parseInt(color.slice(at, at + 2), 16));
    return Math.round(a + (b - a) * share).toString(16).padStart(2, "0");
  };
  return `#${channel(1)}${channel(3)}${channel(5)}`;
}

export const pale = (color: string): string => blend(color, "#ffffff", 0.55);

/** Pale where another kernel is highlighted. */
export function shade(color: string, kernel: string, highlight: string | undefined): string {
  return highlight === undefined || highlight === kernel ? color : pale(color);
}

export function axis(title: string, more: Attributes = {}): Attributes {
  return {
    title: { text: title, standoff: 8, font: { size: FONT_SIZE, color: MUTED } },
    tickfont: { size: 11, color: MUTED },
    gridcolor: GRID,
    linecolor: "#b8c0c8",
    showline: true,
    zeroline: false,
    ...more,
  };
}

/** An axis with a row for each label, from the top down, and the margin that the labels need. */
export function rowAxis(labels: readonly string[]): [axis: Attributes, left: number] {
  const ticks = { tickvals: [...labels.keys()], ticktext: labels.map(plainText) };
  const range = [labels.length - 0.5, -0.5];
  return [
    { range, ...ticks, ticklabelstandoff: 6, showgrid: false, zeroline: false },
    Math.ceil(1.12 * most(labels.map((label) => textWidth(label, FONT_SIZE)))) + 28,
  ];
}

/** A logarithmic axis over a range of exponents, with ticks at 1, 2 and 5, or only at 1. */
export function logAxis(
  title: string,
  range: readonly [number, number],
  format: (value: number) => string,
): Attributes {
  const steps = range[1] - range[0] > 4.5 ? [1] : [1, 2, 5];
  const tickvals: number[] = [];
  for (let power = Math.floor(range[0]); power <= range[1]; ++power) {
    tickvals.push(...steps.map((step) => Number(`${step}e${power}`)));
  }
  return axis(title, { type: "log", range, tickvals, ticktext: tickvals.map(format) });
}

/** The exponents that hold positive `values`, with room below and above in decades. */
export function logRange(
  values: readonly number[],
  below: number,
  above: number,
): [number, number] {
  return [Math.log10(least(values)) - below, Math.log10(most(values)) + above];
}

export const most = (values: readonly number[]): number =>
  values.reduce((a, b) => Math.max(a, b), -Infinity);
export const least = (values: readonly number[]): number =>
  values.reduce((a, b) => Math.min(a, b), Infinity);

export interface Canvas {
  /** Plain text, as is `subtitle`. */
  title: string;
  subtitle: string;
  data: Attributes[];
  /** The size of the plotting area, and the margins around it below the heading, in pixels. */
  height: number;
  margin: { left: number; right: number; top: number; bottom: number };
  /** Axes and shapes. */
  layout: Attributes;
  annotations?: Attributes[];
  /** Shows a legend below the axis title. Leave room for it in `margin.bottom`. */
  legend?: boolean;
}

const EDGE = 20;
const RECORDED = "Recorded on another machine, not measured here.";

/** Puts a heading over the plotting area and applies the common style. */
export function compose(canvas: Canvas, options: FigureOptions): Figure {
  const { margin, height } = canvas;
  const title = options.title ?? canvas.title;
  const blocks = [
    { text: title, size: 18, color: INK, weight: 700 },
    { text: canvas.subtitle, size: FONT_SIZE, color: MUTED, weight: 400 },
    { text: options.recorded ? RECORDED : "", size: FONT_SIZE, color: "#a34700", weight: 700 },
  ].filter(({ text }) => text).map(({ text, ...font }) => {
    const lines = wrap(text, font.size * (font.weight > 400 ? 1.12 : 1), WIDTH - 2 * EDGE);
    return { lines, font, height: Math.ceil(1.3 * font.size * lines.length) + 4 };
  });
  const headingHeight = blocks.reduce((sum, block) => sum + block.height, 0);
  const top = 14 + headingHeight + margin.top;

  let above = headingHeight + margin.top;
  const heading = blocks.map(({ lines, font, height }) => {
    const placed = { xshift: EDGE - margin.left, yshift: above, yanchor: "top", font };
    above -= height;
    return caption(lines.map(plainText).join("<br>"), 1, placed);
  });
  return {
    data: canvas.data,
    layout: {
      width: WIDTH,
      height: top + height + margin.bottom,
      margin: { l: margin.left, r: margin.right, t: top, b: margin.bottom, autoexpand: false },
      font: { family: "DejaVu Sans, Verdana, sans-serif", size: FONT_SIZE, color: INK },
      paper_bgcolor: "white",
      plot_bgcolor: "white",
      hovermode: "closest",
      showlegend: canvas.legend ?? false,
      legend: { orientation: "h", x: 0, y: -50 / height, yanchor: "top", traceorder: "normal" },
      ...canvas.layout,
      annotations: [...heading, ...canvas.annotations ?? []],
    },
    alt: [title, canvas.subtitle].filter(Boolean).join(". ") +
      (options.recorded ? ` ${RECORDED}` : ""),
  };
}

/** Text that starts at the left of the plotting area, at a share `y` of its height. */
export function caption(text: string, y: number, more: Attributes = {}): Attributes {
  const place = { xref: "paper", yref: "paper", x: 0, y, xanchor: "left", yanchor: "bottom" };
  return { text, showarrow: false, align: "left", borderpad: 0, ...place, ...more };
}

/** Hover text, from plain lines. */
export function hover(...lines: readonly (string | false | undefined)[]): string {
  return lines.flatMap((line) => line ? [plainText(line)] : []).join("<br>");
}
