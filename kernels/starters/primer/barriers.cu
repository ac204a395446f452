// Reverses each run of 64 elements: c[0] = a[63], c[1] = a[62], ..., c[64] = a[127], and so on.
// One block of 64 threads does the runs in turn. n is a multiple of 64.
__global__ void reverseRuns(const float* a, float* c, int n) {
  __shared__ float run[64];
  const int me = threadIdx.x;
  for (int start = 0; start < n; start += 64) {
    // TODO: Copy a[start + me] into run, and wait until the whole run is there.
    run[me] = a[start + me];
    __syncthreads();
    // END TODO

    // TODO: Set c[start + me] from run. Then think about the next turn of the loop.
    c[start + me] = run[63 - me];
    __syncthreads();
    // END TODO
  }
}

void solve(const float* a, float* c, int n) { reverseRuns<<<1, 64>>>(a, c, n); }
