// Where one warp's lanes land in memory.
import type { LineCount } from "./counts.ts";

export const WORDS_PER_ROW = 32;
export const WORDS_PER_SECTOR = 8;
const WORD_BYTES = 4;

export interface WarpPicture {
  title: string;
  /** How to read it. */
  key: string;
  /** Each 128 bytes that it touches: their number, and the lanes at each word. */
  rows: { index: number; words: number[][] }[];
}

/** Of the line's most wasteful request. */
export function warpPicture(
  { kind, line, worst: { memory, width, offsets } }: LineCount,
): WarpPicture {
  const rows = new Map<number, number[][]>();
  for (const [lane, offset] of offsets.entries()) {
    for (let byte = offset; offset >= 0 && byte < offset + width; byte += WORD_BYTES) {
      const word = Math.floor(byte / WORD_BYTES), index = Math.floor(word / WORDS_PER_ROW);
      const words = rows.getOrInsert(index, Array.from({ length: WORDS_PER_ROW }, () => []));
      words[word % WORDS_PER_ROW].push(lane);
    }
  }
  const [space, verb] = kind.split("-");
  return {
    title: `One warp's ${verb} on line ${line}: ${width} bytes a lane, in ${memory}`,
    key:
      `A row is 128 bytes, and ${
        space === "global" ? "each 8 words are a sector" : "a column is a bank"
      }. ` +
      "A word shows its first lane, and + if more share it.",
    rows: [...rows].sort(([x], [y]) => x - y).map(([index, words]) => ({ index, words })),
  };
}

export const laneLabel = (lanes: number[]): string =>
  `${lanes[0] ?? ""}${lanes.length > 1 ? "+" : ""}`;

const MOST_ROWS = 8;

export function formatWarp({ title, key, rows }: WarpPicture): string {
  const lines = rows.map(({ index, words }) => {
    const cells = words.map((lanes, i) =>
      (i % WORDS_PER_SECTOR ? "" : "|") + (laneLabel(lanes) || "·").padStart(3)
    );
    return `${String(index).padStart(6)} ${cells.join("")}|`;
  });
  const hidden = lines.length - MOST_ROWS;
  if (hidden > 0) lines.splice(MOST_ROWS - 2, hidden + 1, `     ⋮ ${hidden + 1} more rows`);
  return [`${title}.`, key, ...lines].join("\n");
}
