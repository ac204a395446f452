import assert from "node:assert/strict";
import { ladderKernels, listKernels } from "./registry.ts";
import { builtInNames, factsIn, rungFacts, rungNames } from "./rungs.ts";

Deno.test({
  name: "TypeScript reads from each rung's source the facts that C++ compiled",
  sanitizeResources: false,
  fn() {
    const compiled = ladderKernels().filter(({ kind }) => kind === "rung");
    assert.deepEqual(compiled.map(({ name }) => name), rungNames());
    for (const kernel of compiled) {
      assert.deepEqual({ ...kernel, ...rungFacts(kernel.name) }, kernel);
    }
  },
});

Deno.test("words and comments decide nothing", () => {
  const { gate, baseline, needs, parent } = factsIn(`// .on(Needs::Sm80).after("v0_naive")
    const Registration rung(Rung("mine", run).about("beats Arithmetic::Fp16 on Needs::Sm90a")
      .computes(Arithmetic::Tf32, "neither scaled nor FP16"));`);
  assert.deepEqual([gate, baseline, needs, parent], ["tf32", "cublas_tf32", "any", null]);
});

Deno.test({
  name: "strided, which auto may name as its choice, is listed among the rungs",
  sanitizeResources: false,
  fn() {
    const kernels = listKernels();
    const at = kernels.findIndex(({ name }) => name === "strided");
    assert.deepEqual([kernels[at].kind, kernels[at].autoCandidate], ["rung", true]);
    assert.equal(kernels[at - 1].name, "v6c_streamk");
    const others = kernels.filter(({ kind, backstop }) => backstop || kind !== "rung");
    assert.deepEqual(builtInNames(), others.map(({ name }) => name));
  },
});
