import type { Source } from "../emulate/source.ts";
import { fenced, paragraphs, plain } from "../present/markdown.ts";

/** A line of prose, or text whose layout matters. Each medium shows them its own way. */
export type Block = { prose: string; lead?: boolean } | { fixed: string };

/** Tools know a file by a safe name. This puts the user's own spelling in its place. */
export function asNamed({ fileName, givenName }: Source, blocks: Block[]): Block[] {
  if (givenName === undefined) return blocks;
  const named = (text: string) => text.replaceAll(fileName, () => givenName);
  return blocks.map((block) =>
    "fixed" in block ? { fixed: named(block.fixed) } : { ...block, prose: named(block.prose) }
  );
}

export function blocksText(blocks: readonly Block[]): string {
  return blocks.map((block) => "fixed" in block ? block.fixed : block.prose).join("\n");
}

export function blocksMarkdown(blocks: readonly Block[]): string {
  return paragraphs(...blocks.map((block) => {
    if ("fixed" in block) return fenced("text", block.fixed);
    return block.lead ? `**${plain(block.prose)}**` : plain(block.prose);
  }));
}

export function nothingRun(why: string): Block[] {
  return [{ prose: "Nothing was run.", lead: true }, { prose: why }];
}
