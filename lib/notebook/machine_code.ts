/** What the compiler made of a rung. It is read from the built library, and needs no GPU. */
import { InvalidArgumentError, ToolError } from "../base/errors.ts";
import { oneOf } from "../base/names.ts";
import { formatNumber } from "../base/numbers.ts";
import { findTool } from "../base/tools.ts";
import { type CompiledRung, inspectRung } from "../measure/profile/inspect.ts";
import { countOf, sassExcerpt } from "../measure/profile/sass.ts";
import { code, fenced, plain } from "../present/markdown.ts";
import { markdownTable } from "../present/table.ts";
import { readyLibrary } from "./builds.ts";

const inspected = new Map<string, Promise<CompiledRung | string>>();

const unreadable = (why: string) => `The machine code cannot be shown: ${plain(why)}`;

/** The rung's machine code, or why it cannot be read. */
function inspect(rung: string): Promise<CompiledRung | string> {
  // Asked first, since with no toolkit there is no use in starting a build.
  if (!findTool("cuobjdump")) return Promise.resolve(unreadable("cuobjdump is not installed."));
  return inspected.getOrInsertComputed(
    rung,
    () =>
      readyLibrary().then(() => inspectRung(rung)).catch((error) => {
        if (!(error instanceof ToolError)) {
          inspected.delete(rung);
          throw error;
        }
        return unreadable(error.message.replace(/\S*\/(?=\S+\.so)/g, ""));
      }),
  );
}

async function describing(
  rungs: string[],
  describe: (compiled: CompiledRung[]) => string,
): Promise<string> {
  // One build, with one line of progress, serves them all.
  if (findTool("cuobjdump")) await readyLibrary();
  const compiled = await Promise.all(rungs.map(inspect));
  return compiled.find((item) => typeof item === "string") ?? describe(compiled as CompiledRung[]);
}

export function resourcesTable(rungs: string[]): Promise<string> {
  return describing(rungs, (compiled) => {
    const rows = compiled.flatMap(({ functions }, i) =>
      [...Map.groupBy(functions, ({ name }) => name)].map(([name, instances]) => {
        const span = (key: "registers" | "spillStores" | "spillLoads" | "stackBytes") => {
          const values = instances.map((instance) => instance[key]);
          return [...new Set([Math.min(...values), Math.max(...values)])].join(" to ");
        };
        const variants = instances.length > 1 ? ` (${instances.length} variants)` : "";
        const spans = (["registers", "spillStores", "spillLoads", "stackBytes"] as const).map(span);
        return [code(rungs[i]), code(name) + variants, ...spans];
      })
    );
    const header = ["Rung", "Kernel", "Registers", "Spill stores", "Spill loads", "Stack bytes"];
    const archs = [...new Set(compiled.map(({ arch }) => arch))].join(" and ");
    return `${markdownTable(header, rows)}\n\nPer thread, as compiled for ${archs}.`;
  });
}

export interface SassOptions {
  /** The `__global__` function. By default, the one that does the most arithmetic. */
  kernel?: string;
  /** How many instructions to list. With 0, there is only the mix. */
  lines?: number;
  /** List only the instructions that match. */
  only?: RegExp;
}

const COMMONEST = 8;

export function sassListing(rung: string, options: SassOptions): Promise<string> {
  const { kernel, lines: most = 16, only } = options;
  return describing([rung], ([{ arch, functions, main }]) => {
    const wanted = oneOf("kernel", kernel ?? main.name, functions.map(({ name }) => name));
    const chosen = [main, ...functions].find(({ name }) => name === wanted)!;
    const { lines, mix } = chosen.innerLoop;
    if (lines.length === 0) throw new InvalidArgumentError(`${wanted} has no loop that multiplies`);
    const shown = Object.entries(mix)
      .filter(([opcode], i) => i < COMMONEST || /^(LD[GS]|ST[GS]|UTMA|BAR)|MMA/.test(opcode));
    const others = lines.length - shown.reduce((sum, [, count]) => sum + count, 0);
    const counts = shown.map(([opcode, count]) => `${formatNumber(count)} ${code(opcode)}`);
    const innerLoop = { mix, lines: lines.filter((line) => !only || line.search(only) >= 0) };
    const listing = most > 0 && sassExcerpt({ innerLoop }, most);
    return `The inner loop of ${code(wanted)} in ${code(rung)}, for ${arch}, has ` +
      `${formatNumber(lines.length)} instructions: ${counts.join(", ")}` +
      `${others ? `, and ${others} more` : ""}.${listing ? `\n\n${fenced("text", listing)}` : ""}`;
  });
}

/** How many instructions of the inner loop have a matching opcode; NaN if it cannot be read. */
export async function countInLoop(rung: string, opcodes: RegExp): Promise<number> {
  const compiled = await inspect(rung);
  return typeof compiled === "string" ? NaN : countOf(compiled.main.innerLoop.mix, opcodes);
}
