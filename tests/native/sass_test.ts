// Each rung's machine code shows the instructions that it is named for. This needs no GPU.
import assert from "node:assert/strict";
import { type CompiledRung, inspectRung } from "../../lib/measure/profile/inspect.ts";
import { countOf } from "../../lib/measure/profile/sass.ts";
import { systemInfo } from "../../lib/native/device.ts";
import { kernelNames } from "../../lib/native/registry.ts";

const FFMA = /^FFMA\b/;
const TENSOR = /^HG?MMA\b/;
const SHARED_LOAD = /^LDS\b/;
const BARRIER = /^BAR\b/;
const LOAD_128 = /^LDG\..*128/;
const SHARED_128 = /^LDS(\.U)?\.128/; // Volta and Turing write the .U
const CP_ASYNC = /^LDGSTS\b/;
const LDMATRIX = /^LDSM\b/;
const TMA = /^UTMALDG\b/;
const MULTICAST = /^UTMALDG\..*MULTICAST/;
const MMA_FP16 = /^HMMA\.\d+\.F32(?!.*(TF32|BF16))/;
const MMA_TF32 = /^HMMA\..*TF32/;
const WGMMA_FP16 = /^HGMMA\.\w+x16\.F32$/;
const WGMMA_TF32 = /^HGMMA\..*TF32/;

const REGISTERS_ONLY = { has: [FFMA], lacks: [SHARED_LOAD, BARRIER, TENSOR] };
const SHARED_TILES = { has: [FFMA, SHARED_LOAD, BARRIER], lacks: [LOAD_128, CP_ASYNC, TENSOR] };
const VECTORS = { has: [FFMA, LOAD_128, SHARED_128, /^STG\..*128/], lacks: [CP_ASYNC, TENSOR] };
const ASYNC_COPIES = { has: [FFMA, CP_ASYNC], lacks: [TENSOR] };

// What a rung lacks matters too: it is what the rungs after it have left to teach.
const EXPECTED: Record<string, { has: RegExp[]; lacks: RegExp[] }> = {
  v0_naive: REGISTERS_ONLY,
  v1_coalesce: REGISTERS_ONLY,
  v1b_cacheblock: REGISTERS_ONLY,
  v2_smem: SHARED_TILES,
  v2b_bankfree: SHARED_TILES,
  v2c_doublebuffer: SHARED_TILES,
  v3_1dtile: SHARED_TILES,
  v4_2dtile: SHARED_TILES,
  v5_vectorize: VECTORS,
  v6_warptile: VECTORS,
  v6b_ptx: ASYNC_COPIES,
  v6c_streamk: ASYNC_COPIES,
  v7_wmma: { has: [MMA_FP16], lacks: [MMA_TF32, CP_ASYNC] },
  v7b_wmma_tf32: { has: [MMA_TF32], lacks: [MMA_FP16, CP_ASYNC] },
  v7c_wmma_async: { has: [MMA_TF32, CP_ASYNC], lacks: [MMA_FP16] },
  v7d_mma: { has: [MMA_TF32, LDMATRIX, CP_ASYNC], lacks: [MMA_FP16, TMA] },
  v8_wgmma: { has: [WGMMA_TF32, TMA], lacks: [MULTICAST] },
  v8b_cluster: { has: [WGMMA_TF32, MULTICAST, /^USETMAXREG\b/, /^UCGABAR/], lacks: [WGMMA_FP16] },
  v8c_fp16: { has: [WGMMA_FP16, TMA], lacks: [WGMMA_TF32] },
  v9_tf32x3: { has: [MMA_TF32, /^FADD\b/], lacks: [/^HGMMA\b/] },
  v9a_portable: { has: [MMA_FP16, LDMATRIX, FFMA], lacks: [MMA_TF32, /^HGMMA\b/, TMA] },
  v9b_fp16x3: { has: [WGMMA_FP16, TMA, /^FADD\b/], lacks: [WGMMA_TF32] },
  v9c_fused: { has: [WGMMA_TF32, TMA, /^FADD\b/], lacks: [WGMMA_FP16] },
  v9d_blockscale: { has: [WGMMA_FP16, TMA, MULTICAST, FFMA], lacks: [WGMMA_TF32] },
};

// These accept a few spilled words in exchange for a larger tile or more warps.
// Anything more would be an array that has fallen into local memory.
const MAY_SPILL = [
  "v9_tf32x3 streamTiles",
  "v9a_portable packLines",
  "v9b_fp16x3 packOperands",
  "v9d_blockscale packLines",
  ...systemInfo().cudaRuntime.startsWith("12.") ? ["v9d_blockscale shallowPanels"] : [],
];
const MOST_STACK_BYTES = 64;

const rungs = kernelNames().filter((name) => /^v\d/.test(name));

Deno.test("every rung of the table is in the ladder", () => {
  assert.deepEqual(Object.keys(EXPECTED).filter((name) => !rungs.includes(name)), []);
});

for (const name of rungs) {
  Deno.test(`machine code of ${name}`, async (t) => {
    const { arch, functions }: CompiledRung = await inspectRung(name);
    const uses = (opcode: RegExp) => functions.some(({ mix }) => countOf(mix, opcode) > 0);

    await t.step({
      name: "has its instructions",
      ignore: !(name in EXPECTED),
      fn() {
        for (const opcode of EXPECTED[name].has) assert.ok(uses(opcode), `no ${opcode}`);
        for (const opcode of EXPECTED[name].lacks) assert.ok(!uses(opcode), `found ${opcode}`);
      },
    });

    await t.step({
      name: "keeps its values in registers on Hopper, which its tiles are sized for",
      ignore: !arch.startsWith("sm_90"),
      fn() {
        const spilling = functions.filter((f) =>
          MAY_SPILL.includes(`${name} ${f.name}`)
            ? f.stackBytes > MOST_STACK_BYTES
            : f.spillStores + f.spillLoads > 0
        );
        assert.deepEqual(spilling.map((f) => `${f.name}: ${f.stackBytes} bytes of stack`), []);
      },
    });
  });
}

// Of the four ways to store a strip's pairs, two read C. None may fall apart into 4-byte stores.
for (const name of ["v9a_portable", "v9d_blockscale"]) {
  Deno.test(`${name} stores each pair of C in one instruction`, async () => {
    const tiles = (await inspectRung(name)).functions.filter((f) => f.name.endsWith("Tiles"));
    assert.ok(tiles.length > 0);
    for (const { mix } of tiles) {
      const loads = countOf(mix, /^LDG\..*64/);
      assert.ok(loads > 0);
      assert.equal(countOf(mix, /^STG\..*64/), 2 * loads);
    }
  });
}
