/** The workbench in a notebook. docs/workbench.md describes these calls. */

export { cuda, edited, solution, starter } from "../notebook/kernel_text.ts";
export { explainKernel, showStarter, tryKernel, tune } from "../notebook/workbench.ts";
