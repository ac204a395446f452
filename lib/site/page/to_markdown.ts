/** A tree as Markdown that needs nothing of a blog's engine but tables and inline HTML. */
import type { Element, ElementContent, Root } from "hast";
import { select } from "hast-util-select";
import { defaultHandlers, type Handle, toMdast } from "hast-util-to-mdast";
import { h } from "hastscript";
import type { Html, Root as MarkdownRoot } from "mdast";
import remarkGfm from "remark-gfm";
import remarkStringify from "remark-stringify";
import { unified } from "unified";
import { hasClass, htmlOf, idsIn, isElement, rootOf, wordsOf } from "./tree.ts";

const writer = unified().use(remarkGfm, { tablePipeAlign: false })
  .use(remarkStringify, { bullet: "-", rule: "-", resourceLink: true });

const html = (value: string): Html => ({ type: "html", value });

/** Without a name of inline content, it would get a paragraph to itself in a list. */
const inlineHtml = (value: string): Html => ({ ...html(value), data: { hName: "span" } });

/** HTML on one line, in which no Markdown engine finds markup of its own. */
export function inertHtml(...nodes: ElementContent[]): string {
  return htmlOf(...nodes).replace(/\n/g, " ")
    .replace(/[\\`*_[\]{}|$~]/g, (c) => `&#${c.charCodeAt(0)};`);
}

/** The attribute tells the engines that need telling to render Markdown inside. */
const details: Handle = (state, element) => {
  const summary = select(":scope > summary", element) ?? h("summary", "Details");
  const body: Element = { ...element, children: element.children.filter((c) => c !== summary) };
  const attributes = `markdown="1"${hasClass(element, "cell") ? ' class="cell"' : ""}`;
  return [
    html(`<details ${attributes}${element.properties.open ? " open" : ""}>\n${inertHtml(summary)}`),
    ...state.toFlow(state.all(body)),
    html("</details>"),
  ];
};

/** A picture links to itself, so that a tap enlarges it. */
const figure: Handle = (state, element) => {
  const link = h("a", { href: select("img", element)?.properties.src }, element.children);
  return state.one(h("p", link), undefined);
};

const asHtml: Handle = (_, element) => inlineHtml(inertHtml(element));

/** Most formulas are one letter, which needs no MathML. */
const formula: Handle = (state, span) =>
  /^[a-z]$/i.test(wordsOf(span)) && select("math > mi:only-child", span)
    ? state.one(h("em", wordsOf(span)), undefined)
    : inlineHtml(inertHtml(h("span", span.children)));

const HANDLERS: Record<string, Handle> = {
  details,
  figure,
  sub: asHtml,
  sup: asHtml,
  span: (state, span) =>
    hasClass(span, "formula") ? formula(state, span, undefined) : state.all(span),
  a: (state, link) => {
    if (link.properties.href) return defaultHandlers.a(state, link);
    return hasClass(link, "target")
      ? inlineHtml(htmlOf(h("a", { id: link.properties.id })))
      : state.all(link);
  },
};

/** Engines differ in the ids that they give headings, so those in `anchors` are written out. */
export function toMarkdown(tree: Root, anchors: ReadonlySet<string>): string {
  const marked = tree.children.filter(isElement).flatMap((block) => {
    const targets = idsIn(block).filter((id) => anchors.has(id)).map((id) => h("a.target", { id }));
    return targets.length ? [h("p", targets), block] : [block];
  });
  return writer.stringify(toMdast(rootOf(marked), { handlers: HANDLERS }) as MarkdownRoot);
}
