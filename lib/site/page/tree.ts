/** Small questions about HTML trees, and edits to them. */
import type { Element, ElementContent, Nodes, Root } from "hast";
import { selectAll } from "hast-util-select";
import { toHtml } from "hast-util-to-html";
import { toString } from "hast-util-to-string";
import { SKIP, visit } from "unist-util-visit";

export function rootOf(children: ElementContent[]): Root {
  return { type: "root", children };
}

/** A node that is in a tree twice becomes two, which `structuredClone` would keep as one. */
export function copyOf<Node extends Nodes>(node: Node): Node {
  return {
    ...node,
    ..."properties" in node && { properties: { ...node.properties } },
    ..."children" in node && { children: node.children.map(copyOf) },
  };
}

export function htmlOf(...nodes: ElementContent[]): string {
  return toHtml(rootOf(nodes));
}

export function isElement(node: Nodes): node is Element {
  return node.type === "element";
}

export function hasClass({ properties: { className } }: Element, name: string): boolean {
  return Array.isArray(className) && className.includes(name);
}

/** 1 to 6 for a heading, and otherwise 0. */
export function headingLevel({ tagName }: Element): number {
  return /^h[1-6]$/.test(tagName) ? Number(tagName[1]) : 0;
}

export function idsIn(tree: Root | Element): string[] {
  return selectAll("[id]", tree).map(({ properties }) => String(properties.id));
}

/** The words of a node, on one line. */
export function wordsOf(node: Nodes): string {
  return toString(node).replace(/\s+/g, " ").trim();
}

/** Puts what `edit` returns in place of an element. If that is undefined, its children are next. */
export function replaceElements(
  tree: Root | Element,
  edit: (element: Element, parent: Root | Element) => ElementContent[] | undefined,
): void {
  visit(tree, "element", (element, index, parent) => {
    if (!parent || index === undefined) return;
    const replacement = edit(element, parent);
    if (!replacement) return;
    parent.children.splice(index, 1, ...replacement);
    return [SKIP, index + replacement.length];
  });
}

const BLOCK = /^(p|h[1-6]|[ou]l|dl|pre|table|details|summary|blockquote|figure|div|section|hr)$/;

/** The blocks among `nodes`. Loose text between them becomes a paragraph. */
export function blocksOf(nodes: readonly Nodes[]): Element[] {
  const blocks: Element[] = [];
  let loose: Element | undefined;
  for (const node of nodes) {
    if (isElement(node) && BLOCK.test(node.tagName)) {
      blocks.push(node);
      loose = undefined;
    } else if (isElement(node) || node.type === "text" && (loose || node.value.trim())) {
      if (!loose) {
        blocks.push(loose = { type: "element", tagName: "p", properties: {}, children: [] });
      }
      loose.children.push(node);
    }
  }
  return blocks;
}
