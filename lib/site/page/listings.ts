/** Blocks of code, and their colours. */
import type { Element, ElementContent, Root } from "hast";
import { toString } from "hast-util-to-string";
import { h } from "hastscript";
import { common, createLowlight } from "lowlight";
import { isElement, replaceElements } from "./tree.ts";

const lowlight = createLowlight(common);
lowlight.registerAlias({ cpp: ["cuda", "cu", "cuh"] });

export function listing(language: string, code: string): Element {
  return h("pre", h("code", { className: [`language-${language}`] }, code.trimEnd() + "\n"));
}

export function languageOf(pre: Element): string {
  const names = pre.children.find(isElement)?.properties.className;
  return /\blanguage-([^,]+)/.exec(String(names))?.[1] ?? "text";
}

export function linesOf(pre: Element): string[] {
  return toString(pre).trimEnd().split("\n");
}

function coloured(language: string, code: string): ElementContent[] {
  if (!lowlight.registered(language)) return [{ type: "text", value: code }];
  return lowlight.highlight(language, code).children as ElementContent[];
}

export function colourListings(tree: Root | Element): void {
  replaceElements(tree, (pre) => {
    if (pre.tagName !== "pre") return;
    const language = languageOf(pre);
    const code = h("code", { className: [`language-${language}`] });
    code.children = coloured(language, toString(pre).trimEnd());
    return [{ ...pre, children: [code] }];
  });
}
