// The primer's calls and the drop-in's tables in lib/notebook/mod.ts, with no GPU.
import { cuda, dropin, puzzle, runProgram } from "../../../lib/notebook/mod.ts";
import { shows } from "./checks.ts";

const program = cuda`#include <cstdio>
__global__ void greet() { printf("thread %d\n", 40 + threadIdx.x); }
int main() {
  greet<<<1, 3>>>();
  cudaDeviceSynchronize();
}`;
await shows(() => runProgram(program), /thread 42/);

const answer = cuda`__global__ void timesTwo(const float* a, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = 2.0f * a[i];
}
void solve(const float* a, float* c, int n) { timesTwo<<<(n + 63) / 64, 64>>>(a, c, n); }`;
await shows(() => puzzle("grid", answer), /Correct/);
await shows(() => puzzle("grid", answer.replace("2.0f", "3.0f")), /Wrong/);

await shows(() => dropin.speeds(), /GPT-2.*\d×/);
await shows(() => dropin.errors(), /GPT-2.*\de-\d/);
await shows(() => dropin.decisions([4096, "512x512x64 NT batch 96"]), /4096[^]*NT/);
