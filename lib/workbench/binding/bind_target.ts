// Chooses among the calls of one target, and decides whether a failure under it is the kernel's.
import { sameShape, shapeLabel, square } from "../../base/shapes.ts";
import { encodeBinding } from "../../emulate/binding/adapter.ts";
import { type Candidate, formatCall, listElements } from "../../emulate/binding/candidate.ts";
import { hasSizeLiteral } from "../../emulate/binding/fixed_sizes.ts";
import type { OrdinaryBuild } from "../../emulate/binding/ordinary.ts";
import { formatListing } from "../../emulate/binding/pruning.ts";
import type { Target } from "../../emulate/binding/targets.ts";
import { listFeatures } from "../../emulate/compile.ts";
import type { Emulator } from "../../emulate/emulator.ts";
import { getMaxInteger } from "../judge/judge.ts";
import type { BoundKernel } from "./bind.ts";
import { describeBinding, describeUnbound } from "./describe.ts";
import { listGates } from "./gates.ts";
import { isFixedShapeCertain } from "./orders.ts";
import { type Probed, Prober } from "./prober.ts";

interface Choice {
  candidate: Candidate;
  probed: Probed;
}

/** A launcher that fails is not replaced by another call that happens to pass. */
async function chooseCandidate(
  { candidates }: Target,
  probe: (candidate: Candidate) => Promise<Probed>,
): Promise<Choice> {
  const tried: Choice[] = [];
  const findFailed = () =>
    tried.find(({ candidate, probed }) => candidate.isExact && probed.result !== "unrun");
  for (const candidate of candidates) {
    const failed = findFailed();
    if (failed && (failed.candidate.origin !== "launch" || !candidate.isExact)) break;
    const probed = await probe(candidate);
    if (probed.result === "passed") return { candidate, probed };
    tried.push({ candidate, probed });
  }
  return findFailed() ?? tried.find(({ probed }) => probed.result === "ambiguous") ?? tried[0];
}

/** Whether the call is the author's, and the evidence shows that it aims at a product. */
function canBlame(build: OrdinaryBuild, target: Target, { candidate, probed }: Choice): boolean {
  if (!candidate.isExact || probed.isOrderInDoubt) return false;
  if (probed.result === "unrun") return target.isDocumentedForm;
  if (probed.result === "passed") return true;
  if (probed.result !== "failed") return target.intent !== "other";
  const isShapeCertain = !candidate.fixedSizes.length ||
    isFixedShapeCertain(candidate) && !hasSizeLiteral(build.analysis.program, candidate);
  return target.intent === "product" && isShapeCertain;
}

export async function bindTarget(
  build: OrdinaryBuild,
  target: Target,
  emulator: Emulator,
): Promise<BoundKernel> {
  const { compiled, candidates, analysis, getOriginalSize } = build;
  const { source, program } = analysis;
  const kernelNames = target.kernels.map(({ name }) => name);
  const features = listFeatures(compiled, kernelNames);
  const listing = build.targets.length > 1 ? formatListing(program, target) : undefined;
  const isGuessed = target.candidates.every(({ origin }) => origin === "guess");
  const common = {
    name: target.name,
    listing,
    isGuessed,
    source,
    compiled,
    kernelNames,
    features,
    emulator,
  };
  const leaveUnbound = (reason: string): BoundKernel => ({
    ...common,
    buildForGpu: () => Promise.resolve({ compiled }),
    isUnbound: true,
    notes: [...build.notes, reason],
  });
  if (!target.candidates.length) return leaveUnbound(describeUnbound(target));

  const choice = await chooseCandidate(target, (each) => {
    const elements = each.matrices.map(({ element }) => element);
    const gates = listGates(source, [elements[0], elements[1], elements.at(-1)!], features);
    return new Prober(emulator, target, each, candidates.indexOf(each), getMaxInteger(gates))
      .probe();
  });
  const { candidate, probed } = choice;
  const { binding, result, shape } = probed;
  const original = build.getOriginalCandidate(candidate);
  const doubt = canBlame(build, target, choice)
    ? undefined
    : describeUnbound(target, original, probed);
  if (result === "ambiguous" || doubt && result !== "passed" && result !== "unrun") {
    return leaveUnbound(describeUnbound(target, original, probed));
  }

  const [gate, ...reducedGates] = listGates(source, listElements(candidate, binding), features);
  const fixedShape = probed.isShapeFixed
    ? { m: getOriginalSize(shape.m), n: getOriginalSize(shape.n), k: getOriginalSize(shape.k) }
    : undefined;
  const call = { statement: formatCall(original, binding), line: source.call?.line, fixedShape };
  const exchangesOperands = !binding.isColumnMajor.includes(false) &&
    (!fixedShape || sameShape(fixedShape, square(fixedShape.m)));
  const index = candidates.indexOf(candidate);
  const scaling = fixedShape && !sameShape(fixedShape, shape) &&
    `That size is too large for the emulator, which ran a copy with ${
      shapeLabel(shape)
    } in its place.`;
  return {
    ...{ ...common, exchangesOperands, doubt },
    source: { ...source, gate, call },
    features: { ...features, reducedGates },
    emulator: (seconds, widths) =>
      emulator(seconds, widths, encodeBinding(index, candidate, binding)),
    emulatedShape: fixedShape && shape,
    passedSide: result === "passed" && !fixedShape ? shape.m : undefined,
    isOrderUnknown: result === "failed" && !target.isDocumentedForm,
    buildForGpu: async () => ({
      compiled: (await build.buildOriginal()).compiled,
      binding: encodeBinding(index, candidate, binding, exchangesOperands),
    }),
    notes: [
      ...build.notes,
      ...describeBinding(candidate, binding, analysis),
      ...scaling ? [scaling] : [],
    ],
  };
}
