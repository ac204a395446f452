/** The base of every error that this package throws on purpose. Its message names the cause. */
export class SgemmError extends Error {
  override name = "SgemmError";
}

/** A bad shape, length, name, flag or file. */
export class InvalidArgumentError extends SgemmError {
  override name = "InvalidArgumentError";
}

/** The kernel cannot take this shape, alignment or GPU. */
export class UnsupportedError extends SgemmError {
  override name = "UnsupportedError";
}

/** There is no usable NVIDIA GPU or driver. */
export class NoGpuError extends SgemmError {
  override name = "NoGpuError";
}

/** CUDA reported a failure. After an illegal address, every call fails until the process restarts. */
export class CudaError extends SgemmError {
  override name = "CudaError";
}

/** The problem does not fit in the GPU's memory. Later calls are unaffected. */
export class OutOfMemoryError extends SgemmError {
  override name = "OutOfMemoryError";
}

/** A matrix was used after it had been disposed. */
export class DisposedError extends SgemmError {
  override name = "DisposedError";
}

/** libsgemm.so could not be built or loaded. */
export class LibraryError extends SgemmError {
  override name = "LibraryError";
}

/** ncu, cuobjdump or another tool is missing, refused to run or failed. The message says what to do. */
export class ToolError extends SgemmError {
  override name = "ToolError";
}

/** The machine failed, as with a full disk or a compiler that cannot start. No kernel is to blame. */
export class MachineError extends SgemmError {
  override name = "MachineError";
}

/** The user stopped a notebook's call. */
export class StoppedError extends SgemmError {
  override name = "StoppedError";
}

/** Whether it is a MachineError, a missing GPU, library or tool, or a failed system call. */
export function isMachineFailure(error: unknown): boolean {
  const kinds = [MachineError, NoGpuError, LibraryError, ToolError];
  return kinds.some((kind) => error instanceof kind) || Object.hasOwn(Object(error), "syscall");
}

/** Runs `read`, and says where any complaint of its comes from. */
export function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InvalidArgumentError)) throw error;
    throw new InvalidArgumentError(`${place}: ${error.message}`);
  }
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
