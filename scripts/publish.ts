import { invocation } from "../lib/base/names.ts";
import { PUBLISHED_DIR, ROOT, runsDir } from "../lib/base/paths.ts";
import { gather, publish } from "../lib/site/publish.ts";
import { exitOnInterrupt } from "./cli/interrupt.ts";
import { main } from "./cli/mod.ts";

await main({
  name: "publish",
  summary: "Replaces results/ with the given runs, then redraws its plots and the README's " +
    "figures. Each RUN is a folder that bench, bench:programs or profile wrote, or a results file.",
  positionals: { usage: "RUN...", min: 1 },
  options: { "dry-run": { help: "Check the runs and say what would be published." } },
  notes: `
Refused: a row that failed verification, runs from different GPUs, and a time with no cuBLAS time
from the same run. Where runs overlap, the later argument wins. The replaced run is kept in runs/.

Exit status: 0 published; 1 failed, and results/ is as it was; 2 refused or bad input.
Nothing is replaced until everything is drawn, so Ctrl-C loses nothing.

Example, adding a profile to what is published: ${invocation("publish")} results runs/profile`,
}, async ({ flags, positionals }) => {
  const publication = gather(positionals);
  const { rows, profiles, programs, warnings } = publication;
  for (const warning of warnings) console.error(`warning: ${warning}`);
  const also = programs.length ? `, and ${programs.length} runs of programs` : "";
  const what = `${rows.length} rows and ${profiles.length} profiles from ${rows[0].gpu}${also}`;
  if (flags["dry-run"]) return console.log(`Would publish ${what}.`);

  exitOnInterrupt();
  const backup = await publish(publication, ROOT, runsDir());
  console.log(`Published ${what} in ${PUBLISHED_DIR}.`);
  if (backup) console.log(`The replaced run is in ${backup}.`);
});
