/** The drawing kit. Every function returns a `Drawing`, which `picture` shows. */
export { bars } from "./bars.ts";
export { bits } from "./bits.ts";
export { chain } from "./chain.ts";
export { grid } from "./grid.ts";
export { captioned, column, legend, row } from "./layout.ts";
export { arrow, type Color, type Drawing, hue, line, place, rect, sketch, text } from "./svg.ts";
export { tiles } from "./tiles.ts";
export { timeline } from "./timeline.ts";
