/**
 * The functions of libsgemm.so, as native/sgemm.h and native/sgemm_harness.h declare them.
 * Deno.dlopen and koffi are both driven from this table.
 */

/** How each C type appears in TypeScript. An `address` is a pointer that only the GPU follows. */
export interface ParameterTypes {
  i32: number;
  u32: number;
  i64: number;
  f32: number;
  f64: number;
  address: bigint;
  string: string;
  buffer: Uint8Array | Float32Array | Float64Array | Int32Array | BigUint64Array;
}

/** A `status` other than 0 is thrown as a typed error. */
export interface ResultTypes {
  status: void;
  void: void;
  i32: number;
  address: bigint;
  string: string;
}

export interface Signature {
  parameters: readonly (keyof ParameterTypes)[];
  result: keyof ResultTypes;
}

// deno-fmt-ignore
export const SYMBOLS = {
  sgemm_last_error: { parameters: [], result: "string" },
  sgemm_run: {
    parameters: ["string", "i64", "i64", "i64", "f32", "address", "i64", "address", "i64", "f32",
      "address", "i64", "address"],
    result: "status",
  },
  sgemm_blas_strided_batched: {
    parameters: ["i32", "i32", "i32", "i64", "i64", "i64", "f32", "address", "i64", "i64",
      "address", "i64", "i64", "f32", "address", "i64", "i64", "i64", "address"],
    result: "status",
  },
  sgemm_last_kernel: { parameters: [], result: "string" },
  sgemm_set_workspace_limit: { parameters: ["i64"], result: "void" },
  sgemm_release_workspace: { parameters: [], result: "status" },

  sgemm_offer_forecast: {
    parameters: ["i32", "i32", "i64", "i64", "i64", "i64", "f32", "buffer"],
    result: "status",
  },

  sgemm_reply: { parameters: [], result: "string" },
  sgemm_system_info: { parameters: [], result: "status" },
  sgemm_kernels: { parameters: [], result: "status" },
  sgemm_families: { parameters: [], result: "status" },
  sgemm_auto_ranking: { parameters: ["i32", "i32", "i32", "i64", "i64", "i64"], result: "status" },

  sgemm_set_device: { parameters: ["i32"], result: "status" },
  sgemm_memory_info: { parameters: [], result: "status" },
  sgemm_synchronize: { parameters: [], result: "status" },
  sgemm_malloc: { parameters: ["i64", "buffer"], result: "status" },
  sgemm_free: { parameters: ["address"], result: "status" },
  sgemm_upload: { parameters: ["address", "buffer", "i64"], result: "status" },
  sgemm_download: { parameters: ["buffer", "address", "i64"], result: "status" },

  sgemm_problem_create: {
    parameters: ["i32", "i32", "i64", "i64", "i64", "i64", "f32", "f32", "i64", "i64", "i64", "i32",
      "i32", "i32", "string", "u32", "buffer"],
    result: "status",
  },
  sgemm_problem_destroy: { parameters: ["i32"], result: "status" },
  sgemm_problem_read: { parameters: ["i32", "string", "string", "buffer", "i64"], result: "status" },
  sgemm_problem_write: { parameters: ["i32", "string", "buffer", "i64"], result: "status" },
  sgemm_problem_blank: { parameters: ["i32", "f32"], result: "status" },
  sgemm_problem_check: { parameters: ["i32", "string"], result: "status" },
  sgemm_verify: { parameters: ["i32", "string", "i32"], result: "status" },

  sgemm_judge: {
    parameters: ["string", "i32", "i64", "i64", "i64", "f32", "buffer", "i64", "buffer", "i64",
      "f32", "buffer", "buffer", "i64", "buffer"],
    result: "status",
  },
  sgemm_time: { parameters: ["i32", "string", "i32", "i32", "i32", "f64"], result: "status" },
  sgemm_time_alone: { parameters: ["i32", "string"], result: "status" },
  sgemm_ceilings: { parameters: [], result: "status" },
  sgemm_check_baselines: { parameters: [], result: "status" },
  sgemm_profile: { parameters: ["i32", "string"], result: "status" },

  sgemm_add_plugin: { parameters: ["string", "string", "string", "string"], result: "status" },
  sgemm_run_unaided: {
    parameters: ["string", "i64", "i64", "i64", "f32", "address", "i64", "address", "i64", "f32",
      "address", "i64"],
    result: "status",
  },
  sgemm_add_cubin: {
    parameters: ["string", "string", "string", "i32", "i32", "i32", "string"],
    result: "status",
  },
} as const satisfies Record<string, Signature>;

type Values<P extends Signature["parameters"]> = { -readonly [I in keyof P]: ParameterTypes[P[I]] };

export type Functions<Table extends Record<string, Signature>> = {
  [Name in keyof Table]: (
    ...values: Values<Table[Name]["parameters"]>
  ) => ResultTypes[Table[Name]["result"]];
};

/** The library, as typed functions that throw. */
export type Native = Functions<typeof SYMBOLS>;

export type RawFunction = (...values: unknown[]) => unknown;

/** Opens a shared library, and returns a lookup that gives undefined for a missing symbol. */
export type Opener = (
  path: string,
  symbols: Record<string, Signature>,
) => (name: string) => RawFunction | undefined;
