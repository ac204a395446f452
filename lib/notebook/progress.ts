/** A line in a cell's output that follows long work, and is gone when the work ends. */
import { randomUUID } from "node:crypto";

/** Says how far the work is. Nothing is shown before the first report. */
export type Report = (doing: string, done?: number, total?: number) => void;

const REFRESH_MS = 1000;
const BAR_LENGTH = 20;

function bar(done: number, total: number): string {
  const filled = Math.round(BAR_LENGTH * done / total);
  return `${"█".repeat(filled)}${"░".repeat(BAR_LENGTH - filled)} ${
    Math.floor(100 * done / total)
  }%`;
}

export async function withProgress<T>(work: (report: Report) => Promise<T>): Promise<T> {
  const [id, start] = [randomUUID(), Date.now()];
  let state: string | undefined;
  let hasEnded = false;
  let sent: Promise<void> | undefined;
  const send = (line: string) => {
    const options = { raw: true, display_id: id, update: sent !== undefined };
    sent = Promise.resolve(sent).then(() => Deno.jupyter.display({ "text/plain": line }, options));
  };
  const refresh = () => state && send(`${state}, ${Math.round((Date.now() - start) / 1000)} s`);
  const timer = setInterval(refresh, REFRESH_MS);
  try {
    return await work((doing, done = 0, total = 1) => {
      if (hasEnded) return;
      const before = state;
      state = `${doing} ${bar(done, total)}`;
      if (state !== before) refresh();
    });
  } finally {
    hasEnded = true;
    clearInterval(timer);
    if (sent) send("");
    await sent;
  }
}
