/** A course and a lesson, as cells get them. */
import { readyToFindGpu } from "./builds.ts";
import { type Signatures, stoppable, withStoppableMethods } from "./cell.ts";
import {
  call,
  family,
  flag,
  integer,
  kernel,
  list,
  metric,
  name,
  number,
  optional,
  options,
  pattern,
  rung,
  text,
} from "./checks.ts";
import { QUANTITIES } from "../workbench/explain/quantities.ts";
import { SPACES } from "./counts.ts";
import { Course } from "./course.ts";
import { Lesson } from "./lesson.ts";

const kernels = list(kernel);
const selection = options({
  kernels: list(kernel, 1),
  shapes: list(call, 1),
  inputs: list(family, 1),
});
const METRICS = { lead: metric, "...the others": metric };

const COURSE: Signatures<Course> = {
  announce: {},
  bench: { selection },
  result: { kernel, selection },
  standings: {},
  ceilings: {},
  ladder: {},
  errors: {},
  samples: { selection },
  sizes: {},
  halves: {},
  autoSuite: { suite: optional(text) },
  roofline: { kernels: optional(kernels) },
  counters: { kernels, "...the metrics": metric },
  metric: { kernel, metric },
  limits: { kernels: optional(kernels) },
  stalls: { kernels: optional(kernels) },
};

const LESSON: Signatures<Lesson> = {
  ...COURSE,
  result: { kernel: optional(kernel), selection },
  source: { options: options({ from: text, to: text, file: text, fold: flag }) },
  diff: { options: options({ from: rung, fold: flag }) },
  predict: { quantity: name("quantity", () => Object.keys(QUANTITIES)), guess: number },
  judge: { source: text },
  explain: { space: optional(name("memory space", () => SPACES)) },
  bottleneck: METRICS,
  metrics: METRICS,
  verify: {},
  resources: {},
  instructions: { opcodes: pattern, rung: optional(rung) },
  sass: { options: options({ of: rung, kernel: text, lines: integer(), only: pattern }) },
};

/** For a notebook about the whole ladder. */
export const openCourse: () => Promise<Course> = stoppable("openCourse", {}, async () => {
  if (!Deno.env.get("SGEMM_RECORDED")) await readyToFindGpu();
  const course = withStoppableMethods(new Course(), COURSE);
  await course.announce();
  return course;
});

/** For the notebook of one rung. */
export const openLesson: (rung: string) => Promise<Lesson> = stoppable(
  "openLesson",
  { rung },
  async (rung) => {
    if (!Deno.env.get("SGEMM_RECORDED")) await readyToFindGpu();
    const lesson = withStoppableMethods(new Lesson(rung), LESSON);
    await lesson.announce();
    return lesson;
  },
);
