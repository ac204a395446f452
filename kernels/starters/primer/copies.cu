__global__ void add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// The judge calls this. a, b and c are arrays of n floats in the HOST's memory.
void solve(const float* a, const float* b, float* c, int n) {
  float *deviceA = nullptr, *deviceB = nullptr, *deviceC = nullptr;
  // TODO: Allocate the three arrays on the GPU, and copy a and b there.
  const size_t bytes = n * sizeof(float);
  cudaMalloc(&deviceA, bytes);
  cudaMalloc(&deviceB, bytes);
  cudaMalloc(&deviceC, bytes);
  cudaMemcpy(deviceA, a, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(deviceB, b, bytes, cudaMemcpyHostToDevice);
  // END TODO

  // TODO: Launch add, and copy its result back to c.
  add<<<(n + 63) / 64, 64>>>(deviceA, deviceB, deviceC, n);
  cudaMemcpy(c, deviceC, bytes, cudaMemcpyDeviceToHost);
  // END TODO

  cudaFree(deviceA);
  cudaFree(deviceB);
  cudaFree(deviceC);
}
