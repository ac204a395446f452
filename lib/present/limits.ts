/** How near a kernel is to each limit of the GPU. docs/profiling.md says which counters these are. */
import { clip } from "../base/names.ts";
import { MISSING } from "../base/numbers.ts";
import { shapeLabel } from "../base/shapes.ts";
import type { Counters, Profile } from "../results/profile/profile.ts";
import { type Metrics, STALL_REASONS, topStalls } from "../results/mod.ts";
import { bars, captioned, column, type Drawing, legend } from "./draw/mod.ts";
import { code } from "./markdown.ts";

/** A unit that is this busy, in per cent, sets the pace. */
const NEAR = 80;
const OWN = "#2b7bba", OTHER = "#b8c0c8";

interface Use {
  name: string;
  /** As a sentence names it. */
  unit: string;
  /** NaN if it was not measured. */
  percent: number;
  /** Which of several units the bar stands for. */
  which?: string;
}

function arithmetic({ fmaPipePct = NaN, tensorPipePct = NaN }: Metrics): Use {
  const [which, percent] = tensorPipePct > fmaPipePct
    ? ["tensor", tensorPipePct]
    : ["FP32", fmaPipePct];
  return { name: "Arithmetic", unit: `the ${which} pipe`, percent, which };
}

function usesOf({ metrics }: Counters): Use[] {
  const use = (name: string, unit: string, percent = NaN) => ({ name, unit, percent });
  const l1 = metrics.sharedBytes === 0 ? "the L1 cache" : "shared memory and L1";
  return [
    use("DRAM", "DRAM", metrics.dramThroughputPct),
    use("L2 cache", "the L2 cache", metrics.l2ThroughputPct),
    use("Shared memory and L1 cache", l1, metrics.l1ThroughputPct),
    arithmetic(metrics),
    use("Issue slots", "instruction issue", metrics.issueActivePct),
  ];
}

const timeOf = ({ metrics }: Counters) => metrics.durationNs ?? NaN;
const rounded = (percent: number) => Number.isNaN(percent) ? MISSING : `${Math.round(percent)}%`;

/** A mean over launches that meet different limits would show none of them. */
function longestLaunch(profile: Profile): Counters {
  if (profile.launches.length < 2 || Number.isNaN(timeOf(profile))) return profile;
  return profile.launches.reduce((a, b) => timeOf(b) > timeOf(a) ? b : a);
}

function busiest(counters: Counters): Use | undefined {
  return usesOf(counters).filter(({ percent }) => percent >= 0)
    .sort((a, b) => b.percent - a.percent).at(0);
}

/** A bar for each profile under each limit. The last profile is the one in colour. */
export function limitsChart(profiles: readonly Profile[], recorded = false): Drawing {
  const uses = profiles.map((profile) => usesOf(longestLaunch(profile)));
  const colorOf = (index: number) => index === profiles.length - 1 ? OWN : OTHER;
  const [{ shape, gpu }] = profiles;
  const chart = bars({
    groups: uses[0].map(({ name }, limit) => ({
      name,
      bars: uses.map((own, index) => {
        const { percent, which } = own[limit];
        const label = [rounded(percent), which].filter(Boolean).join(" ");
        return { value: percent, label, color: colorOf(index) };
      }),
    })),
    full: 100,
    mark: NEAR,
    note: [
      `Dashed: ${NEAR}%, which counts as near.`,
      [shape && shapeLabel(shape), clip(gpu, 32)].filter(Boolean).join(", "),
      recorded ? "Recorded by ncu on another machine" : "Counted by ncu",
    ].join("\n"),
  });
  const key = legend(Object.fromEntries(profiles.map(({ kernel }, i) => [kernel, colorOf(i)])));
  return captioned(column(key, chart), { title: "How near each limit, in % of its peak" });
}

/** Markdown that names the nearest limit, or says that none is near. */
export function nearestLimit(profile: Profile): string {
  const launch = longestLaunch(profile), name = code(profile.kernel);
  const top = busiest(launch);
  if (!top) return `The profile of ${name} has none of these counters.`;
  // A warp that is not selected was ready, so that stall explains no idle cycle.
  const stall = topStalls(launch).find(({ reason }) => reason !== "not_selected");
  const at = rounded(top.percent);
  const sentences = Math.round(top.percent) >= NEAR
    ? [`The nearest limit of ${name} is **${top.unit}, at ${at}** of its peak.`]
    : [
      `**No limit is near** for ${name}: the closest is ${top.unit}, at ${at}.`,
      stall && `When a warp is not ready, the commonest reason is ${code(stall.reason)} ` +
        `(${STALL_REASONS[stall.reason]}).`,
    ];
  if (launch !== profile) {
    sentences.push(
      `That is the longest of its ${profile.launches.length} launches, which takes ` +
        `${rounded(100 * timeOf(launch) / timeOf(profile))} of the time.`,
    );
  }
  return sentences.filter(Boolean).join(" ");
}

/** The chart in words. */
export function limitsDescription(profiles: readonly Profile[]): string {
  return profiles.map((profile) =>
    `${profile.kernel}: ` +
    usesOf(longestLaunch(profile)).map(({ unit, percent }) => `${unit} ${rounded(percent)}`)
      .join(", ") +
    "."
  ).join(" ");
}
