// What the post and the notebook say of a ladder, in Markdown.
import { digest } from "../../base/digest.ts";
import { formatNumber, formatPercent, formatTimes, MISSING } from "../../base/numbers.ts";
import { shapeLabel } from "../../base/shapes.ts";
import { normalizeSource } from "../../emulate/saved_text.ts";
import { baselineOf } from "../../native/rungs.ts";
import { diffSummary, unifiedDiff } from "../../present/diff.ts";
import { code, fenced, folded, paragraphs, plain } from "../../present/markdown.ts";
import type { PlotFiles } from "../../present/plots/run_plots.ts";
import { SUMMARY_LEGEND, SUMMARY_TITLES, summaryCells } from "../../present/profile_table.ts";
import { displayName, groupBy } from "../../present/select.ts";
import { markdownTable } from "../../present/table.ts";
import { isTimed } from "../../results/mod.ts";
import { attemptOf, describeJudged, verdictWords } from "../batch/verdict.ts";
import { blocksMarkdown } from "../blocks.ts";
import { countsTable } from "../explain/quantities.ts";
import { formatMap } from "../judge/error_map.ts";
import { changedFrom, codeOf, isShowable } from "./changes.ts";
import { HERO, ROOFLINE } from "./figures.ts";
import type { Section } from "./merge.ts";
import { isAnyTimed, overNearest, type Step } from "./steps.ts";
import { stepsTable, whatIsMissing } from "./summary.ts";

const MOST_OPEN_LINES = 80;
const STEP_PROMPT = "*Say what you changed in this step, and why you expected it to help.*";

const openingUnder = (heading: string) => ({
  id: `step-${digest(heading).slice(0, 8)}`,
  opening: paragraphs(heading, STEP_PROMPT),
});

export const stepOpening = (name: string): Omit<Section, "body"> =>
  openingUnder(`## ${plain(name)}`);

/** Whether a step's heading and prompt are still as they were handed out. */
export function isUntouched(id: string, text: string): boolean {
  const found = normalizeSource(text).trim();
  const handedOut = openingUnder(found.split("\n")[0]);
  return id === handedOut.id && found === handedOut.opening;
}

function image(plots: PlotFiles, name: string): string | undefined {
  const figure = plots.get(name);
  return typeof figure === "object" ? `![${plain(figure.alt)}](${name})` : undefined;
}

function overview(steps: readonly Step[], plots: PlotFiles): string {
  const [header, rows] = stepsTable(steps);
  return paragraphs(
    image(plots, HERO),
    markdownTable(header, rows.map((row) => row.map(plain)), 3),
    image(plots, ROOFLINE),
  );
}

function speedSentence(step: Step): string | undefined {
  const { row, parent, nearest } = step;
  if (!isTimed(row)) return nearest && `Its nearest rung is ${code(nearest)}.`;
  const [gain, share] = [row.speedupOverParent, overNearest(step)];
  const clauses = [
    row.percentOfBaseline &&
    `${formatPercent(row.percentOfBaseline)} of ${displayName(baselineOf(row.class))}`,
    gain && `${formatTimes(gain)} ${code(parent!.name)}`,
    share && `${formatTimes(share)} its nearest rung, ${code(nearest!)}`,
  ];
  return `${formatNumber(row.gflops)} GFLOP/s at ${shapeLabel(row)}: ${
    clauses.filter(Boolean).join(", ")
  }.`;
}

/** The attribute tells the blog engines that need telling to render Markdown inside. */
const fold = (summary: string, markdown: string) =>
  folded(summary, markdown).replace("<details>", '<details markdown="1">');

function listing(title: string, language: string, text: string): string {
  const block = fenced(language, text);
  const isLong = text.split("\n").length > MOST_OPEN_LINES;
  return isLong ? fold(title, block) : paragraphs(`${plain(title)}:`, block);
}

/** The first step's code, or a later step's change with its code folded away. */
function codeSection(step: Step): string | undefined {
  const [source, parent] = [codeOf(step), changedFrom(step)];
  if (!step.file || !isShowable(source)) return undefined;
  if (!parent) return listing(`All of ${step.name}`, "c++", source);
  const diff = unifiedDiff(codeOf(parent, step), codeOf(step, parent));
  return paragraphs(
    diff
      ? listing(`From ${parent.name}, ${diffSummary(diff)}`, "diff", diff)
      : `Its code is that of ${code(parent.name)}.`,
    fold(`All of ${step.name}`, fenced("c++", source)),
  );
}

/** Before and after: ncu's counters if the step has them, and otherwise the emulator's counts. */
function countersSection(step: Step): string | undefined {
  const pair = step.parent ? [step.parent, step] : [step];
  if (step.profile) {
    const profiles = pair.flatMap(({ profile }) => profile ?? []);
    const columns = profiles.map(summaryCells);
    return markdownTable(
      ["Measured by ncu", ...profiles.map(({ kernel }) => code(kernel))],
      SUMMARY_TITLES.map((title, i) => [title, ...columns.map((cells) => plain(cells[i]))])
        .filter(([, ...cells]) => cells.some((cell) => cell !== MISSING)),
      1,
    );
  }
  return step.right?.counts && countsTable(
    pair.flatMap(({ name, right }) => right?.counts ? [[code(name), right.counts] as const] : []),
  );
}

function stepSection(step: Step): string {
  const { judged, right } = step;
  if (!right) {
    const map = attemptOf(judged)?.failure?.map;
    return paragraphs(
      blocksMarkdown([...describeJudged(judged), ...map ? [{ fixed: formatMap(map) }] : []]),
      "It has no time.",
      codeSection(step),
    );
  }
  const verdict = verdictWords(right).replace(/^c/, "C");
  return paragraphs(
    [`**${verdict}.**`, speedSentence(step)].filter(Boolean).join(" "),
    codeSection(step),
    countersSection(step),
    right.mend && `What holds it back: ${plain(`${right.mend.evidence} ${right.mend.advice}`)}`,
    fold("The judge's report", blocksMarkdown(describeJudged({ ...right, rows: [] }))),
  );
}

function runsList(steps: readonly Step[]): string {
  return groupBy(steps.filter(({ row }) => isTimed(row)), ({ row }) => row.run).map((group) => {
    const { gpu, date, driver, cuda, cublas } = group[0].row;
    const where = `${gpu}, driver ${driver}, CUDA ${cuda}, cuBLAS ${cublas}, ${date}`;
    return `- ${plain(where)}: ${group.map(({ name }) => code(name)).join(", ")}`;
  }).join("\n");
}

function method(steps: readonly Step[]): string {
  const isCounted = steps.some(({ right, profile }) => right?.counts && !profile);
  return paragraphs(
    "sgemm-ladder compiled each file as it is, and checked it against an FP64 product on small " +
      "problems. Its CPU emulator also watched for races and stray accesses, except where the " +
      "judge's report says otherwise. A step's nearest rung is the kernel of that course which it " +
      "names, or whose technique its memory accesses show.",
    isAnyTimed(steps)
      ? "Each step that is right was then verified at full size, timed over up to 100 calls on " +
        "uniform inputs with the clocks as found, and verified again. A time is a median, and a " +
        "percentage is of cuBLAS in the same run:"
      : "**Nothing was timed,** because no GPU was used. So there is no roofline either.",
    runsList(steps),
    steps.some(({ profile }) => profile) && plain(`In ncu's tables, ${SUMMARY_LEGEND}`),
    isCounted && "A table headed *Counted on the CPU emulator* is not ncu's. It counts what two " +
        "blocks of the compiled kernel ask of memory, and knows nothing of caches or time.",
    ...whatIsMissing(steps).map(plain),
  );
}

export function sectionsOf(steps: readonly Step[], plots: PlotFiles, title: string): Section[] {
  return [
    {
      id: "overview",
      opening: paragraphs(
        `# ${plain(title)}`,
        "*Say what you set out to do, and how far you got.*",
      ),
      body: overview(steps, plots),
    },
    ...steps.map((step) => ({ ...stepOpening(step.name), body: stepSection(step) })),
    { id: "method", opening: "## How this was measured", body: method(steps) },
  ];
}
