/** The workbench's words, as a cell shows them. */
import { type Block, blocksMarkdown } from "../workbench/blocks.ts";
import { markdown } from "./display.ts";

export function showBlocks(blocks: readonly Block[]): Promise<void> {
  return markdown(blocksMarkdown(blocks));
}
