/** The file in which the drop-in counts calls. native/dropin/ledger.cpp writes it. */
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import type { Call, Layout } from "../../base/shapes.ts";

const [SLOTS, SLOT_BYTES] = [16384, 256];
const OFFSET = { calls: 8, flops: 16, ourError: 24, cublasError: 32, text: 40 };
const KINDS = ["taken", "passed", "failed", "checked"] as const;

/** Calls that are alike in function, shape and fate. */
export interface Entry {
  kind: typeof KINDS[number];
  function: string;
  /** Row-major, as the library sees it. Absent if it is unknown, or the file had no room for it. */
  call?: Call;
  /** The kernel that took them, or why none did. */
  detail: string;
  calls: number;
  flops: number;
  /** The worst relative errors against FP64, if they were checked. */
  ourError: number;
  cublasError: number;
}

export function createLedger(path: string): void {
  writeFileSync(path, "");
  truncateSync(path, SLOTS * SLOT_BYTES);
}

/** The most work first. */
export function readLedger(path: string): Entry[] {
  const file = readFileSync(path), entries: Entry[] = [];
  for (let at = 0; at + SLOT_BYTES <= file.length; at += SLOT_BYTES) {
    const calls = Number(file.readBigUInt64LE(at + OFFSET.calls));
    if (calls === 0) continue;
    const [text] = file.toString("utf8", at + OFFSET.text, at + SLOT_BYTES).split("\0");
    const [word, name, m, n, k, layout, batch, detail = ""] = text.split("\t");
    const kind = KINDS.find((known) => known === word);
    if (!kind) continue;
    const call = { m: +m, n: +n, k: +k, layout: layout as Layout, batch: +batch };
    entries.push({
      kind,
      function: name,
      call: call.m || call.n || call.k ? call : undefined,
      detail,
      calls,
      flops: file.readDoubleLE(at + OFFSET.flops),
      ourError: file.readDoubleLE(at + OFFSET.ourError),
      cublasError: file.readDoubleLE(at + OFFSET.cublasError),
    });
  }
  return entries.sort((x, y) => y.flops - x.flops);
}

export function total(entries: readonly Entry[], field: "calls" | "flops"): number {
  return entries.reduce((sum, entry) => sum + entry[field], 0);
}

/** The share of the arithmetic that was taken, from 0 to 1. */
export function takenShare(entries: readonly Entry[]): number {
  const taken = entries.filter(({ kind }) => kind === "taken");
  return total(taken, "flops") / (total(entries, "flops") || 1);
}
