// A submission's row of grades.csv.
import { formatCsv } from "../../base/csv/cells.ts";
import { formatShape } from "../../base/shapes.ts";
import { isTimed, speedup, withDerived } from "../../results/mod.ts";
import { type Attempt, YOUR_KERNEL } from "../attempt.ts";
import { attemptOf, type Judged, verdictDetail, verdictWords } from "../batch/verdict.ts";
import { getLevelNumber } from "../judge/levels.ts";

/** The columns of grades.csv, and the fields of --json. */
export interface Mark {
  student: string;
  file: string;
  status: Judged["status"];
  level?: string;
  level_number?: number;
  technique?: "yes" | "no" | "not checked";
  gflops?: number;
  percent_of_cublas?: number;
  percent_of_rung?: number;
  shape?: string;
  verdict?: string;
  detail?: string;
  feedback?: string;
}

const COLUMNS: (keyof Mark)[] = [
  ...["student", "file", "status", "level", "level_number", "technique", "gflops"] as const,
  ...["percent_of_cublas", "percent_of_rung", "shape", "verdict", "detail", "feedback"] as const,
];

const toTenths = (value: number | undefined) => value && Number(value.toFixed(1));

function speedOf({ rows, source }: Attempt): Partial<Mark> {
  const own = withDerived(rows).find(({ kernel }) => kernel === YOUR_KERNEL);
  if (!own || !isTimed(own)) return {};
  const overRung = speedup(own, rows.find(({ kernel }) => kernel === source.imitates));
  return {
    gflops: toTenths(own.gflops),
    percent_of_cublas: toTenths(own.percentOfBaseline),
    percent_of_rung: toTenths(overRung && 100 * overRung),
    shape: formatShape(own),
  };
}

function techniqueOf({ status, technique }: Attempt): Mark["technique"] {
  if (status !== "correct") return undefined;
  return !technique ? "not checked" : technique.shown ? "yes" : "no";
}

/** What was not checked has no level, which is not the same as level 0. */
export function markOf(judged: Judged): Omit<Mark, "student" | "file"> {
  const attempt = attemptOf(judged);
  const level = attempt?.level;
  const isKnown = attempt && (level || attempt.status !== "unchecked");
  return {
    status: judged.status,
    level: isKnown ? level ?? "none" : undefined,
    level_number: isKnown ? getLevelNumber(level) : undefined,
    technique: attempt && techniqueOf(attempt),
    ...attempt && speedOf(attempt),
    verdict: verdictWords(judged),
    detail: verdictDetail(judged),
  };
}

/** Without the byte-order mark, Excel garbles accents. */
export function gradesCsv(marks: readonly Mark[]): string {
  return `\uFEFF${formatCsv(COLUMNS, marks.map((mark) => COLUMNS.map((column) => mark[column])))}`;
}
