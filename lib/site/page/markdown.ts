/** Markdown and HTML as trees, read as JupyterLab reads them: with maths, and without scripts. */
import type { Element } from "hast";
import type { Root } from "mdast";
import rehypeRaw from "rehype-raw";
import rehypeSanitize, { defaultSchema } from "rehype-sanitize";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import remarkParse from "remark-parse";
import remarkRehype from "remark-rehype";
import { unified } from "unified";
import { visit } from "unist-util-visit";
import { escapeXml } from "../../present/draw/svg.ts";
import { blocksOf } from "./tree.ts";

/** Until it is typeset, a formula is a `code` element of one of these classes. */
export const INLINE_TEX = "language-tex-inline";
export const DISPLAYED_TEX = "language-tex-displayed";

function markFormulas(tree: Root, markdown: string): void {
  visit(tree, "inlineMath", (node) => {
    const displayed = markdown.startsWith("$$", node.position?.start.offset);
    const className = [displayed ? DISPLAYED_TEX : INLINE_TEX];
    node.data = { ...node.data, hProperties: { className } };
  });
  // Markdown does not look inside a block of HTML, such as a <summary>, but JupyterLab's maths does.
  visit(tree, "html", (node) => {
    if (/<(pre|code)\b/.test(node.value)) return;
    node.value = node.value.replace(
      /(?<=>[^<>]*)\$([^$\n<]+)\$/g,
      (_, tex) => `<code class="${INLINE_TEX}">${escapeXml(tex)}</code>`,
    );
  });
}

const processor = unified().use(remarkParse).use(remarkGfm, { singleTilde: false }).use(remarkMath)
  // As a fence, a $$ that is closed at the end of a later line would swallow the rest of the cell.
  .data("micromarkExtensions", [{ disable: { null: ["mathFlow"] } }])
  .use(remarkRehype, { allowDangerousHtml: true }).use(rehypeRaw)
  .use(rehypeSanitize, {
    ...defaultSchema,
    clobber: [],
    strip: ["script", "style"],
    protocols: { ...defaultSchema.protocols, src: ["http", "https", "data", "attachment"] },
  });

export function parseMarkdown(markdown: string): Element[] {
  const tree = processor.parse(markdown);
  markFormulas(tree, markdown);
  return blocksOf(processor.runSync(tree).children);
}

export function parseHtml(html: string): Element[] {
  const tree: Root = { type: "root", children: [{ type: "html", value: html }] };
  return blocksOf(processor.runSync(tree).children);
}
