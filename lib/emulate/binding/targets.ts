// What in a file gets a verdict, and the ways to call each, best evidence first.
import { InvalidArgumentError } from "../../base/errors.ts";
import { oneOf } from "../../base/names.ts";
import type { Call } from "../call.ts";
import { HostExecution } from "../cpp/call_sites.ts";
import { type FunctionDefinition, listNames, type Program } from "../cpp/program.ts";
import type { UserFile } from "../cpp/source_tree.ts";
import { UnknownValueError } from "../cpp/symbolic.ts";
import { formatAdapter, MAX_SLOT_COUNT } from "./adapter.ts";
import { listOperands } from "./arguments.ts";
import type { Candidate } from "./candidate.ts";
import { isHarness, LOOP_TYPES } from "./doubts.ts";
import { callAsGiven, callFunction } from "./from_function.ts";
import { guessLaunches } from "./from_kernel.ts";
import { liftLaunch } from "./from_launch.ts";
import {
  suggestMatrix,
  suggestSize,
  suggestsOtherOperation,
  suggestsProduct,
  suggestsTransposition,
} from "./names.ts";
import { readSignature } from "./signature.ts";

/** A launcher or a kernel. */
export interface Target {
  name: string;
  candidates: Candidate[];
  /** The kernels that its verdict is about. A probe counts only if one of them ran. */
  kernels: FunctionDefinition[];
  /** What its names show it to be meant as: a plain matrix product, or some other operation. */
  intent: "product" | "other" | "unknown";
  /** Whether its names show that some operand is meant to be transposed. */
  hasLayoutHint: boolean;
  /** It has the parameters that the manual documents for row-major matrices. */
  isDocumentedForm: boolean;
}

export interface TargetOptions {
  primary: UserFile;
  call?: Call;
  /** Only this kernel or launcher. */
  kernel?: string;
  /** Keys of the candidates that did not compile. */
  excluded?: ReadonlySet<string>;
}

const MAX_CANDIDATE_COUNT = 4;
const MAX_SIZE_COUNT = 9;
const DOCUMENTED_KINDS = "size,size,size,scalar,matrix,matrix,scalar,matrix";

/** The same for two candidates only if they compile to the same code. */
export const getCandidateKey = (candidate: Candidate): string => formatAdapter([candidate], "");

export class TargetFinder {
  readonly execution: HostExecution;
  readonly #program: Program;
  /** The kernels that may be products. */
  readonly #kernels: FunctionDefinition[];

  constructor(program: Program) {
    this.#program = program;
    this.execution = new HostExecution(program);
    this.#kernels = program.functions.filter((each) =>
      each.space === "global" && this.#hasOperands(each) &&
      (suggestsProduct(each.name) || this.#hasLoop(each) || this.#hasNamedSizes(each))
    );
  }

  #hasOperands(definition: FunctionDefinition): boolean {
    const parameters = readSignature(this.#program, definition);
    return listOperands(parameters).length >= 3 && parameters.length < MAX_SLOT_COUNT / 2 &&
      parameters.filter(({ kind }) => kind === "size").length <= MAX_SIZE_COUNT;
  }

  #hasLoop({ name }: FunctionDefinition): boolean {
    return this.#program.listReachable([name]).values()
      .some(({ node }) => node.descendantsOfType(LOOP_TYPES).length > 0);
  }

  #hasNamedSizes({ parameters }: FunctionDefinition): boolean {
    const names = new Set(parameters.map(({ name }) => suggestSize(name)));
    return new Set(["M", "N", "K"]).isSubsetOf(names);
  }

  #isDocumentedForm(definition: FunctionDefinition): boolean {
    const required = readSignature(this.#program, definition).filter((each) => !each.defaultValue);
    return definition.space === "host" &&
      required.map(({ kind }) => kind).join() === DOCUMENTED_KINDS;
  }

  #listKernelsOf({ references }: FunctionDefinition): FunctionDefinition[] {
    return this.#program.listReachableKernels(references);
  }

  /** The host functions that have a product's operands and reach a launch. */
  #listLaunchers(): FunctionDefinition[] {
    return this.#program.functions.filter((each) =>
      each.space === "host" && !each.isMember && this.#hasOperands(each) &&
      (this.#isDocumentedForm(each) || !isHarness(this.#program, each)) &&
      this.#listKernelsOf(each).some((kernel) =>
        this.#kernels.includes(kernel) || suggestsProduct(each.name) ||
        this.#hasNamedSizes(each) || this.#isDocumentedForm(each)
      )
    );
  }

  /** Leaves out each call that depends on a value known only at run time, or that did not compile. */
  #collect(factories: (() => Candidate | Candidate[])[], options: TargetOptions): Candidate[] {
    const candidates = new Map<string, Candidate>();
    for (const create of factories) {
      try {
        for (const each of [create()].flat()) candidates.getOrInsert(getCandidateKey(each), each);
      } catch (error) {
        if (!(error instanceof UnknownValueError)) throw error;
      }
    }
    const isFloat = ({ matrices }: Candidate) => matrices[0].element === "float";
    return [...candidates].filter(([key]) => !options.excluded?.has(key)).map(([, each]) => each)
      .filter(({ matrices }) => matrices.length >= 3)
      .sort((x, y) =>
        Number(y.isExact) - Number(x.isExact) || Number(isFloat(y)) - Number(isFloat(x))
      )
      .slice(0, MAX_CANDIDATE_COUNT);
  }

  #listCalls(launcher: FunctionDefinition, options: TargetOptions): Candidate[] {
    const [program, { sites }] = [this.#program, this.execution];
    const call = (site?: typeof sites[number]) => () =>
      callFunction(program, this.execution, launcher, site);
    const calls = this.#collect(
      sites.filter(({ callee }) => callee === launcher).map(call),
      options,
    );
    return calls.length ? calls : this.#collect([call()], options);
  }

  #listLaunches(kernel: FunctionDefinition, options: TargetOptions): Candidate[] {
    const sites = this.execution.sites.filter(({ callee }) => callee === kernel);
    const lift = (site: typeof sites[number]) => () =>
      liftLaunch(this.#program, this.execution, site);
    return this.#collect(sites.map(lift), options);
  }

  #createTarget(name: string, kernels: FunctionDefinition[], candidates: Candidate[]): Target {
    const products = kernels.filter((each) => this.#kernels.includes(each));
    const functions = [...products, ...candidates.flatMap(({ callee }) => callee ?? [])];
    const names = functions.map((each) => each.name);
    const hasNamedMatrices = ({ parameters }: FunctionDefinition) =>
      new Set(["A", "B", "C"]).isSubsetOf(
        new Set(parameters.map((each) => suggestMatrix(each.name))),
      );
    const identifiers = functions.flatMap(({ name, parameters, body }) => [
      ...[name, ...parameters.map((each) => each.name)],
      ...[...listNames(body)].filter((each) => each === "col_major"),
    ]);
    const isDocumentedForm = functions.some((each) => this.#isDocumentedForm(each));
    const isProduct = isDocumentedForm || names.some(suggestsProduct) ||
      functions.some((each) => this.#hasNamedSizes(each) || hasNamedMatrices(each));
    return {
      ...{ name, kernels, candidates, isDocumentedForm },
      hasLayoutHint: identifiers.some(suggestsTransposition),
      intent: !isDocumentedForm && names.some(suggestsOtherOperation)
        ? "other"
        : isProduct
        ? "product"
        : "unknown",
    };
  }

  #targetLauncher(launcher: FunctionDefinition, options: TargetOptions): Target {
    const kernels = this.#listKernelsOf(launcher);
    const products = kernels.filter((each) => this.#kernels.includes(each));
    const launches = products.length === 1 ? this.#listLaunches(products[0], options) : [];
    // Its own launch stands in if the launcher cannot run, as when it also calls cuBLAS.
    const isInner = ({ caller }: Candidate) =>
      this.#program.listReachable([launcher.name]).has(caller!);
    return this.#createTarget(launcher.name, kernels, [
      ...this.#listCalls(launcher, options).slice(0, 1),
      ...launches.filter(isInner).slice(0, 1),
    ]);
  }

  #targetKernel(kernel: FunctionDefinition, options: TargetOptions): Target {
    const calls = this.#listLaunchers().filter((each) => this.#listKernelsOf(each).includes(kernel))
      .reverse().sort((x, y) => this.#listKernelsOf(x).length - this.#listKernelsOf(y).length);
    // A function that also launches other products may give the result of another.
    const isExclusive = (launcher: FunctionDefinition) =>
      this.#listKernelsOf(launcher).every((each) =>
        each === kernel || !this.#kernels.includes(each)
      );
    const own = calls.filter(isExclusive).flatMap((each) => this.#listCalls(each, options));
    const candidates = [...own, ...this.#listLaunches(kernel, options)]
      .sort((x, y) => Number(y.isExact) - Number(x.isExact));
    if (!candidates.some(({ isExact }) => isExact)) {
      const guess = () => guessLaunches(this.#program, this.execution, kernel);
      candidates.push(...this.#collect([guess], options));
    }
    return this.#createTarget(kernel.name, [kernel], candidates);
  }

  find(options: TargetOptions): Target[] {
    const { primary, call, kernel: selected } = options;
    const program = this.#program;
    if (call) {
      const candidate = callAsGiven(program, this.execution, call);
      const kernels = program.listReachableKernels(
        listNames(program.parse(`void _() { ${call.statement}; }`)),
      );
      const target = this.#createTarget(candidate.callee?.name ?? "the call", kernels, [candidate]);
      return [{ ...target, intent: "product", isDocumentedForm: true }];
    }
    const launchers = this.#listLaunchers();
    if (selected !== undefined) {
      const all = [...this.#kernels, ...launchers];
      if (!all.length) {
        throw new InvalidArgumentError(`${primary.name} has no matrix product named ${selected}`);
      }
      const name = oneOf("kernel", selected.split("::").at(-1)!, [
        ...new Set(all.map((each) => each.name)),
      ]);
      const matches = all.filter((each) => each.name === name);
      const match = matches.find((each) => each.qualifiedName.endsWith(selected)) ?? matches[0];
      return [
        match.space === "global"
          ? this.#targetKernel(match, options)
          : this.#targetLauncher(match, options),
      ];
    }

    const own = this.#kernels.filter(({ file }) => file === primary);
    const kernels = own.length ? own : this.#kernels;
    const isRelevant = (launcher: FunctionDefinition) =>
      launcher.file === primary ||
      this.#listKernelsOf(launcher).every((each) =>
          kernels.includes(each) || !this.#kernels.includes(each)
        ) &&
        (!own.length || this.#listKernelsOf(launcher).some((each) => own.includes(each)));
    const isComplete = (launcher: FunctionDefinition) =>
      readSignature(program, launcher).every((each) =>
        each.kind !== "other" || each.defaultValue
      ) &&
      this.#listCalls(launcher, options).length > 0;
    const entries = launchers.filter(isRelevant).filter(isComplete);
    const outermost = entries.filter((entry) =>
      !entries.some((other) =>
        other.name !== entry.name && program.listReachable([other.name]).has(entry)
      )
    );
    const targets = outermost.map((each) => this.#targetLauncher(each, options));
    const covered = new Set(targets.flatMap((target) => target.kernels));
    const launchedHere = this.execution.sites
      .filter(({ caller, callee }) => caller.file === primary && this.#kernels.includes(callee));
    const remaining = new Set([...kernels, ...launchedHere.map(({ callee }) => callee)]).difference(
      covered,
    );
    targets.push(...[...remaining].map((each) => this.#targetKernel(each, options)));
    if (targets.length) {
      const getPosition = ({ kernels }: Target) => program.functions.indexOf(kernels.at(-1)!);
      return targets.sort((x, y) => getPosition(x) - getPosition(y));
    }
    // Its kernels may be in this project's headers, which are not parsed.
    return program.functions.filter((each) => this.#isDocumentedForm(each)).slice(-1).map((each) =>
      this.#createTarget(
        each.name,
        [],
        this.#listCalls(each, options).map((candidate) => ({ ...candidate, isExact: false })),
      )
    );
  }
}
