// Adds each row's number to its elements: c[row][col] = a[row][col] + row.
// Both matrices are stored row by row. A block is 32 warps, and each warp takes one row.
__global__ void addRowNumbers(const float* a, float* c, int rows, int cols) {
  int warp = 0, lane = 0;
  // TODO: Work out this thread's warp within the block, and its lane within the warp.
  warp = threadIdx.x / 32;
  lane = threadIdx.x % 32;
  // END TODO

  const int row = blockIdx.x * 32 + warp;
  if (row >= rows) return;
  // TODO: Do this lane's share of the row. Neighbouring lanes take neighbouring columns.
  for (int col = lane; col < cols; col += 32) c[row * cols + col] = a[row * cols + col] + row;
  // END TODO
}

void solve(const float* a, float* c, int rows, int cols) {
  addRowNumbers<<<(rows + 31) / 32, 1024>>>(a, c, rows, cols);
}
