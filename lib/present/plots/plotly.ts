// Starts Plotly in a jsdom page. Half of that is compiling it, so V8's bytecode is kept.
import { readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { type Context, Script } from "node:vm";
import { cached, versionOf } from "../../base/cache.ts";

export async function runPlotly(page: Context): Promise<void> {
  const path = fileURLToPath(import.meta.resolve("plotly.js-dist"));
  let script: Script | undefined;
  const run = (cachedData?: Uint8Array) => {
    script = new Script(readFileSync(path, "utf8"), { cachedData });
    script.runInContext(page);
    return script;
  };
  // Taken after the run, it also holds the functions that V8 compiles on their first call.
  const compile = () => Promise.resolve(run().createCachedData().toString("base64"));
  const bytecode = await cached("plotly", `${versionOf(path)} ${process.versions.v8}`, compile);
  if (!script) run(Uint8Array.fromBase64(bytecode));
}
