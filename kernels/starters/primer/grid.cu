// Sets c[i] = 2 * a[i] for each i below n, with one thread for each element.
__global__ void timesTwo(const float* a, float* c, int n) {
  int i = 0;
  // TODO: Set i to this thread's number in the whole grid.
  i = blockIdx.x * blockDim.x + threadIdx.x;
  // END TODO

  // TODO: Return if there is no element i.
  if (i >= n) return;
  // END TODO

  c[i] = 2.0f * a[i];
}

// The judge calls this. a and c are in the GPU's memory already.
void solve(const float* a, float* c, int n) {
  const int threads = 64;
  // TODO: Launch timesTwo with enough blocks of this many threads.
  timesTwo<<<(n + threads - 1) / threads, threads>>>(a, c, n);
  // END TODO
}
