/** TeX as MathML, which browsers draw with no script and no style sheet. */
import type { ElementContent, Root } from "hast";
import { fromHtml } from "hast-util-from-html";
import { toString } from "hast-util-to-string";
import { h } from "hastscript";
import temml from "temml";
import { DISPLAYED_TEX, INLINE_TEX } from "./markdown.ts";
import { hasClass, isElement, replaceElements } from "./tree.ts";

function typeset(tex: string, displayMode: boolean): ElementContent {
  try {
    const mathml = temml.renderToString(tex, { displayMode, throwOnError: true });
    const math = fromHtml(mathml, { fragment: true }).children.filter(isElement);
    return h(displayMode ? "span.formula.displayed" : "span.formula", math);
  } catch {
    return h("code", tex);
  }
}

/** Each formula becomes a `span.formula`. One that is not valid TeX is shown as code. */
export function typesetFormulas(tree: Root): void {
  replaceElements(tree, (element) => {
    const displayed = hasClass(element, DISPLAYED_TEX);
    if (displayed || hasClass(element, INLINE_TEX)) return [typeset(toString(element), displayed)];
  });
}
