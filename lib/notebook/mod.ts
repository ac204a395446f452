/** The calls that a notebook's cells make. docs/notebooks.md describes them. */
export * as draw from "./draw.ts";
export * as dropin from "./dropin.ts";
export { cuda } from "./kernel_text.ts";
export { openCourse, openLesson } from "./open.ts";
export { bytes, depending, figure, picture, plot, relativeSpeed, say, table } from "./page.ts";
export { puzzle, runProgram, showSource } from "./primer.ts";
export { rungs } from "./rungs.ts";
