/* The measuring and verifying side of libsgemm, which lib/ drives through an FFI. It is private to
 * this project and is not installed. docs/method.md explains the method.
 *
 * Functions return the statuses of sgemm.h. One marked "Reply" leaves a JSON text in sgemm_reply().
 * In replies, a device address or a hash is a string ("0x7f..."), and null stands for a number that
 * is unknown or not finite. All work is done on the default stream and is finished on return. */
#ifndef SGEMM_HARNESS_H
#define SGEMM_HARNESS_H

#include "../sgemm.h"

#ifdef __cplusplus
extern "C" {
#endif

/* This thread's most recent reply. Valid until its next one. */
const char* sgemm_reply(void);

/* ---- Facts. These succeed without a GPU. ---- */

/* Reply: {version, cudaRuntime: "13.0", cudaDriver: "13.0"|null, driver: "580.95.05"|null,
 *   cublas: "13.1.0", architectures: "90", noGpu: reason|null, current: index|null,
 *   devices: [{index, name, uuid: "GPU-...", pciBusId, computeCapability: 90, smCount, memoryBytes,
 *     l2Bytes, sharedBytesPerBlock, sharedBytesPerSm, maxSmClockMhz, maxMemoryClockMhz}]} */
int sgemm_system_info(void);

/* Reply: [{name, kind: "rung"|"auto"|"baseline", parent: name|null, idea,
 *   arithmetic: "fp32"|"fp32-split"|"tf32"|"fp16"|"fp16-scaled"|"bf16"|"fp16-accumulate"|
 *     "bf16-accumulate",
 *   precision: "fp32"|"reduced"|"fp32-split", gate, numerics, shapeRule,
 *   needs: "any"|"sm_70"|"sm_75"|"sm_80"|"sm_90a", baseline: "cublas"|"cublas_tf32",
 *   autoCandidate, backstop, unavailable: reason|null}], in the order of sgemm_kernel_name.
 * `gate` names the error bound it is held to: its arithmetic, or "fp32" for "fp32-split". */
int sgemm_kernels(void);

/* Reply: [{name, about, ordinary, gates}]. The input families: uniform, normal, integers, relu,
 * softmax, lognormal, positive, sparse, zero-rows, wide, cancelling, scaled, huge, tiny, nonfinite.
 * On `ordinary` ones the Frobenius limit applies. `gates` lists the gates whose range it fits. */
int sgemm_families(void);

/* Reply: [name], the order in which "auto" would try rungs on such a GPU, for packed matrices. */
int sgemm_auto_ranking(int compute_capability, int sm_count, int shared_bytes_per_block, int64_t m,
                       int64_t n, int64_t k);

/* ---- The device and its memory ---- */

int sgemm_set_device(int index); /* for the calling thread */
int sgemm_memory_info(void);     /* Reply: {freeBytes, totalBytes, workspaceBytes} */
int sgemm_synchronize(void);
int sgemm_malloc(int64_t bytes, uint64_t* address); /* 0 bytes gives address 0 */
int sgemm_free(uint64_t address);
int sgemm_upload(uint64_t address, const void* host, int64_t bytes);
int sgemm_download(void* host, uint64_t address, int64_t bytes);

/* ---- Problems: seeded inputs inside guard zones, and their FP64 reference ---- */

/* Offsets are in floats from a 256-byte boundary. C starts as NaN when beta is 0. *problem is a
 * handle; a stale one is an invalid argument. One thread at a time may use a problem. An operand
 * is stored transposed if its flag is nonzero. The members of a batch follow one another, and are
 * read, written and judged as one tall untransposed matrix. */
int sgemm_problem_create(int trans_a, int trans_b, int64_t batch, int64_t m, int64_t n, int64_t k,
                         float alpha, float beta, int64_t lda, int64_t ldb, int64_t ldc,
                         int offset_a, int offset_b, int offset_c, const char* family,
                         uint32_t seed, int* problem);
int sgemm_problem_destroy(int problem);

/* Reply: {m, n, k, alpha, beta, lda, ldb, ldc, a, b, c}, with a, b and c device addresses. */
int sgemm_problem_info(int problem);

/* Copies a packed matrix of `count` floats to the host. `matrix` is "a", "b", "c", "initial" (C
 * before the call), "reference" (rounded to FP32) or "ratio" (error over bound under `gate`, Inf
 * where NaN or Inf is misplaced). Only "ratio" reads `gate`. */
int sgemm_problem_read(int problem, const char* matrix, const char* gate, float* host,
                       int64_t count);

/* Replaces "a", "b" or "initial" with a packed matrix from the host. From then on the problem is
 * neither ordinary nor held to exactness. */
int sgemm_problem_write(int problem, const char* matrix, const float* host, int64_t count);

/* With beta = 0, C starts as `value` and not as NaN: for a kernel that reads it all the same. */
int sgemm_problem_blank(int problem, float value);

/* The three steps of sgemm_verify, for a kernel that is launched some other way. Reset restores C
 * and anything that a check found damaged. Check replies with the verdict below, up to `hash`. */
int sgemm_problem_reset(int problem);
int sgemm_problem_run(int problem, const char* kernel);
int sgemm_problem_check(int problem, const char* gate);

/* Resets, runs and checks. A wrong result is still SGEMM_OK, with passed: false. Reply:
 * {passed, failure: one line|null,
 *  worstRatio, worst: {row, col, got, expected}|null,   error over bound; passing is <= 1
 *  wrong, nonFiniteMismatches,       elements over the bound; NaN or Inf misplaced
 *  inexact: count|null,              elements unequal to the exact product ("integers" only)
 *  maxAbsError, frobenius, frobeniusLimit: number|null,
 *  guardsIntact, inputsIntact, hash,
 *  ran, recomputed, workspaceBytes,  sgemm_last_kernel; the fraction redone in FP32, 0 to 1
 *  baseline: null|{name, frobenius, maxAbsDiff, outsideTolerance, rtol, atol}}
 * With `compare` nonzero, `baseline` holds the classic comparison with cuBLAS of the same class,
 * whose result is kept with the problem. It has no say in `passed`. */
int sgemm_verify(int problem, const char* kernel, int compare);

/* Applies a gate to a product in host memory, with no GPU. `initial` is C before the call, and
 * `integers` holds the result to exactness. `findings` receives three packed m x n matrices: the
 * FP64 reference, each element's error over its bound, and 1 where an element fails. */
int sgemm_judge(const char* gate, int integers, int64_t m, int64_t n, int64_t k, float alpha,
                const float* a, int64_t lda, const float* b, int64_t ldb, float beta,
                const float* initial, const float* c, int64_t ldc, double* findings);

/* ---- Timing ---- */

/* Runs `warmups` untimed calls and then up to `runs` timed ones. It returns early, after at least
 * one call, once `max_seconds` have passed: call it again for the rest, which lets a caller show
 * progress and honour Ctrl-C. With beta = 0, C starts as NaN and sgemm_problem_check afterwards
 * judges what the timed calls left. Reply:
 * {warmups: done, samplesMs: [...], queuedAhead: no sample includes waiting for the host,
 *  hostUs: the median time that enqueueing a timed call took|null,
 *  smClockMhz: median|null, minSmClockMhz, maxSmClockMhz, memoryClockMhz,
 *  throttleReasons: [name]|null} */
int sgemm_time(int problem, const char* kernel, int warmups, int runs, int flush_l2,
               double max_seconds);

/* Resets C and times one call, from an idle GPU until it is idle again on every stream. That takes
 * in what a kernel hides from sgemm_time, and some microseconds of waiting. Reply: {ms} */
int sgemm_time_alone(int problem, const char* kernel);

/* Reply: {copyGBs, ffmaGflops, tf32Gflops: number|null, fp16Gflops: number|null}. About 1 s. */
int sgemm_ceilings(void);

/* Reply: {cublas: null|what is wrong, cublas_tf32: null|what is wrong}. Finds out by experiment
 * whether each baseline computes in the precision it is named for. */
int sgemm_check_baselines(void);

/* One warm-up, then one call between cudaProfilerStart and cudaProfilerStop, for
 * `ncu --profile-from-start off`. Each call has a stream of its own, so ncu's Stream column tells
 * the kernels of one process apart. */
int sgemm_profile(int problem, const char* kernel);

#ifdef __cplusplus
}
#endif
#endif
