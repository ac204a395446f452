// From a source to the kernels in it, each compiled and with the call that the evidence supports.
import type { Shape } from "../../base/shapes.ts";
import type { EncodedBinding } from "../../emulate/binding/adapter.ts";
import { buildOrdinary } from "../../emulate/binding/ordinary.ts";
import { compile, type Compiled, type Features, listFeatures } from "../../emulate/compile.ts";
import { listDependencies } from "../../emulate/dependencies.ts";
import { buildEmulator, type Emulator, emulatorFor } from "../../emulate/emulator.ts";
import type { Played } from "../../emulate/gpus.ts";
import { createNoKernelError, type Source } from "../../emulate/source.ts";
import { bindTarget } from "./bind_target.ts";

export interface BoundKernel {
  /** The launcher or the kernel, in an ordinary file. */
  name?: string;
  /** Its own code, if the file has several. */
  listing?: string;
  /** With the call that was found. */
  source: Source;
  compiled: Compiled;
  /** Its own kernels among the compiled ones. Empty stands for all. */
  kernelNames: string[];
  features: Features;
  emulator: Emulator;
  /** The only shape that `emulator` takes: the source's fixed one, or a smaller one in its place. */
  emulatedShape?: Shape;
  /** The side of a square that a probe passed, which is a whole number of tiles. */
  passedSide?: number;
  /** It failed on squares, where the order of its sizes cannot be found. */
  isOrderUnknown?: boolean;
  /** The code for a GPU. */
  buildForGpu(): Promise<{ compiled: Compiled; binding?: EncodedBinding }>;
  /** Whether it is passed column-major matrices as their transposes on a GPU. */
  exchangesOperands?: boolean;
  /** Why a failure may be the call's and not the kernel's, if it may. */
  doubt?: string;
  /** Its author launches it nowhere. */
  isGuessed?: boolean;
  /** The probes found no call to judge it by. */
  isUnbound?: boolean;
  notes: string[];
}

export interface BindOptions {
  /** Called before the emulator is built, which happens once. */
  onBuilding?: () => void;
  /** Called after compilation, whether it failed or not, with the result of listDependencies. */
  onDependencies?: (paths: string[] | undefined) => void;
}

/** Only compiles. Throws a CompileError. */
export async function compileSource(
  source: Source,
  capability: number,
  scratch: string,
): Promise<void> {
  await (source.isOrdinary
    ? buildOrdinary(source, capability, scratch)
    : compile(source, capability, scratch));
}

/** One or more kernels. Throws a CompileError. `scratch` must last as long as they are used. */
export async function bindKernels(
  source: Source,
  gpu: Played,
  scratch: string,
  options: BindOptions = {},
): Promise<BoundKernel[]> {
  const { computeCapability } = gpu;
  if (!source.isOrdinary) {
    const compiled = await compile(source, computeCapability, scratch).finally(async () =>
      options.onDependencies?.(await listDependencies(source, computeCapability, scratch))
    );
    await buildEmulator(options.onBuilding);
    return [{
      ...{ source, compiled, kernelNames: [], notes: [] },
      features: { ...listFeatures(compiled, []), reducedGates: [] },
      emulator: await emulatorFor(compiled, gpu),
      buildForGpu: () => Promise.resolve({ compiled }),
    }];
  }
  const ordinary = await buildOrdinary(source, computeCapability, scratch, options.onDependencies);
  const kernels = ordinary.analysis.program.functions.filter(({ space }) => space === "global");
  if (!ordinary.targets.length && !kernels.length) {
    throw createNoKernelError(source.givenName ?? source.fileName);
  }
  await buildEmulator(options.onBuilding);
  const emulator = await emulatorFor(ordinary.compiled, gpu);
  const none = { name: kernels[0]?.name, kernels, candidates: [], intent: "product" as const };
  const targets = ordinary.targets.length
    ? ordinary.targets
    : [{ ...none, hasLayoutHint: false, isDocumentedForm: false }];
  const bound: BoundKernel[] = [];
  for (const target of targets) bound.push(await bindTarget(ordinary, target, emulator));
  // A kernel that nothing shows to be a product is some other kernel of the file.
  const products = bound.filter(({ isUnbound }, index) =>
    !isUnbound || targets[index].intent === "product"
  );
  return products.length ? products : bound.slice(0, 1);
}
