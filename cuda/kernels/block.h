#pragma once

// What all kernels share. A kernel is a struct of its arguments, with a type `Shared` for its
// block's shared memory, grid() for the number of blocks, and operator() for one thread's work.
// The grid's z is left to grouped.h.
#include <cuda_runtime.h>

#include <cmath>
#include <cstddef>

#include "recto/tensor/tensor.h"

extern __shared__ float4 shared_memory[];

namespace recto::cuda {

inline constexpr int kThreads = 256;  // in every block
inline constexpr int kLanes = 32;
inline constexpr int kWarps = kThreads / kLanes;

struct Nothing {};

// A Tensor that device code can index.
struct View {
  View() = default;
  View(const Tensor& tensor)
      : data(tensor.data),
        height(tensor.height),
        width(tensor.width),
        channels(tensor.channels),
        rows(tensor.rows()) {}

  __device__ float* operator[](int row) const {
    return data + static_cast<std::size_t>(row) * channels;
  }

  float* data;
  int height;
  int width;
  int channels;
  int rows;
};

__device__ inline int thread() {
  return static_cast<int>(threadIdx.x);
}
__device__ inline int lane() {
  return thread() % kLanes;
}
__device__ inline int warp() {
  return thread() / kLanes;
}
// The same two, counted along the grid's x.
__device__ inline int grid_thread() {
  return static_cast<int>(blockIdx.x) * kThreads + thread();
}
__device__ inline int grid_warp() {
  return static_cast<int>(blockIdx.x) * kWarps + warp();
}

struct Sum {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Largest {  // passes over NaN
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};
struct Least {
  __device__ int operator()(int a, int b) const { return a < b ? a : b; }
};

// Every lane must call it, and every lane gets the result.
template <class Value, class Join>
__device__ Value across_warp(Value value, Join join) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2) {
    value = join(value, __shfl_xor_sync(0xffffffffU, value, distance));
  }
  return value;
}

// The same for every thread of a block. `places` is shared memory, and is free again on return.
template <class Value, class Join>
__device__ Value across_block(Value value, Join join, Value (&places)[kWarps]) {
  value = across_warp(value, join);
  if (lane() == 0) places[warp()] = value;
  __syncthreads();
  value = places[0];
  for (int other = 1; other < kWarps; ++other) value = join(value, places[other]);
  __syncthreads();
  return value;
}

// softmax(x) = exp(x - largest) / sum.
struct SoftmaxScale {
  float largest;
  float sum;

  __device__ float probability(float x) const { return expf(x - largest) / sum; }
  __device__ float log_probability(float x) const { return x - largest - logf(sum); }
};

// A whole block's work on one row.
__device__ inline SoftmaxScale softmax_scale(const float* row, int count, float (&places)[kWarps]) {
  float largest = -INFINITY;
  for (int i = thread(); i < count; i += kThreads) largest = fmaxf(largest, row[i]);
  largest = across_block(largest, Largest(), places);
  float sum = 0;
  for (int i = thread(); i < count; i += kThreads) sum += expf(row[i] - largest);
  return {largest, across_block(sum, Sum(), places)};
}

// sums[c] = the sum over rows of weight(row) * matrix[row][c], for the kLanes columns that the
// block's y names. The warps share out the rows.
template <class Weight>
__device__ void sum_rows(const View& matrix, Weight weight, float (&parts)[kWarps][kLanes],
                         float* sums) {
  const int column = static_cast<int>(blockIdx.y) * kLanes + lane();
  float sum = 0;
  if (column < matrix.channels) {
    for (int row = warp(); row < matrix.rows; row += kWarps) {
      sum += weight(row) * matrix[row][column];
    }
  }
  parts[warp()][lane()] = sum;
  __syncthreads();
  if (warp() != 0 || column >= matrix.channels) return;
  for (int other = 1; other < kWarps; ++other) sum += parts[other][lane()];
  sums[column] = sum;
}

}  // namespace recto::cuda
