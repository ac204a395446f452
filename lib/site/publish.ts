/** The one step that replaces the published run. */
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { InvalidArgumentError } from "../base/errors.ts";
import { type Changes, replaceTogether } from "../base/files.ts";
import { PUBLISHED_PLOTS } from "../present/plots/run_plots.ts";
import { reportChanges } from "../present/report/mod.ts";
import { mergeRuns } from "../results/merge.ts";
import {
  formatProfiles,
  formatResults,
  newRunId,
  parseProfiles,
  parseResults,
  PROFILES_FILE,
  readProfiles,
  readResults,
  RESULTS_FILE,
  sourcesDigest,
} from "../results/mod.ts";
import {
  comparisons,
  faultOf,
  formatPrograms,
  parsePrograms,
  type ProgramRow,
  PROGRAMS_FILE,
  readPrograms,
} from "../results/programs.ts";
import type { StoredRun } from "../results/stored.ts";

export interface Publication extends StoredRun {
  programs: ProgramRow[];
  warnings: string[];
}

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory();

function holdsOnlyOtherFiles(path: string): boolean {
  const has = (file: string) => existsSync(join(path, file));
  return (has(PROFILES_FILE) || has(PROGRAMS_FILE)) && !has(RESULTS_FILE);
}

/** Reads and checks what `runs` would publish. Each is a run folder or a results file. */
export function gather(runs: readonly string[]): Publication {
  const rows = mergeRuns(runs.filter((run) => !holdsOnlyOtherFiles(run)).map(readResults));
  const found = runs.filter(isFolder).flatMap(readProfiles);
  const profiles = [...new Map(found.map((profile) => [profile.kernel, profile])).values()];
  const compared = comparisons(runs.filter(isFolder).flatMap(readPrograms));
  const [fault] = compared.flatMap((comparison) => faultOf(comparison) ?? []);
  if (fault) throw new InvalidArgumentError(fault);
  const programs: ProgramRow[] = compared.flatMap(Object.values);

  const warnings: string[] = [];
  const digest = sourcesDigest();
  if ([...rows, ...programs].some((row) => row.sources !== digest)) {
    warnings.push("kernels/ or native/core/ is not what some of these rows measured");
  }
  if (profiles.length === 0) warnings.push(`no run has an ${PROFILES_FILE}, so none is published`);
  const foreign = profiles.find(({ gpu }) => gpu && gpu !== rows[0].gpu);
  if (foreign) warnings.push(`the metrics are from ${foreign.gpu}, the times from ${rows[0].gpu}`);
  return { rows, profiles, programs, warnings };
}

/**
 * Replaces results/ and the pages that quote it, all together once everything is drawn. Returns the
 * folder under `backups` that keeps the replaced run, if there was one. The published programs stay
 * unless the publication has some.
 */
export async function publish(
  publication: StoredRun & { programs?: ProgramRow[] },
  root: string,
  backups: string,
): Promise<string | undefined> {
  const dir = join(root, "results");
  const [rows, profiles] = [formatResults(publication.rows), formatProfiles(publication.profiles)];
  const measured = publication.programs?.length ? publication.programs : readPrograms(dir);
  const programs = formatPrograms(measured);
  // The figures are those of the files, which round.
  const report = await reportChanges(root, {
    rows: parseResults(rows),
    profiles: parseProfiles(profiles),
  }, parsePrograms(programs));
  const others = (existsSync(dir) ? readdirSync(dir) : []).filter((name) =>
    !PUBLISHED_PLOTS.includes(name)
  );
  const backup = existsSync(dir) ? join(backups, `replaced-${newRunId()}`) : undefined;
  const changes: Changes = new Map(backup ? [[backup, { copyOf: dir }]] : []);
  for (const name of others) changes.set(join(dir, name), null);
  changes.set(join(dir, RESULTS_FILE), rows);
  if (publication.profiles.length) changes.set(join(dir, PROFILES_FILE), profiles);
  if (measured.length) changes.set(join(dir, PROGRAMS_FILE), programs);
  replaceTogether(new Map([...changes, ...report]));
  return backup;
}
