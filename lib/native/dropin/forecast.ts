/** What the drop-in would do with a call on an H100. It needs no GPU. */
import { type Call, transposes } from "../../base/shapes.ts";
import { native } from "../library.ts";
import { listKernels } from "../registry.ts";

export interface Forecast {
  taken: boolean;
  /** The kernel that `auto` would choose. */
  kernel: string;
  /** The predicted time of `auto`, and the time that it has to beat. */
  autoSeconds: number;
  limitSeconds: number;
}

export function forecast(call: Call): Forecast {
  const { m, n, k, batch = 1, beta = 0 } = call, [transA, transB] = transposes(call);
  const reply = new Float64Array(4);
  native().sgemm_offer_forecast(Number(transA), Number(transB), m, n, k, batch, beta, reply);
  const [autoSeconds, limitSeconds, taken, index] = reply;
  return { autoSeconds, limitSeconds, taken: taken === 1, kernel: listKernels()[index].name };
}
