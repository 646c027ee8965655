#pragma once

#include "recto/cuda/kernels/block.h"
#include "recto/tensor/backend.h"

namespace recto::cuda {

// A thread makes one channel of a few pixels side by side, whose windows overlap.
struct Depthwise {
  using Shared = Nothing;
  static constexpr int kPixels = 4;
  static constexpr int kReach = kDepthwiseSize / 2;

  View input;
  View weights;
  const float* bias;
  View output;

  dim3 grid() const {
    return divide_up(input.height * divide_up(input.width, kPixels) * input.channels, kThreads);
  }

  __device__ void operator()(Shared& /*shared*/) const {
    const int groups = (input.width + kPixels - 1) / kPixels;
    const int c = grid_thread() % input.channels;
    const int left = grid_thread() / input.channels % groups * kPixels;
    const int y = grid_thread() / input.channels / groups;
    if (y >= input.height) return;

    float sums[kPixels];
    for (float& sum : sums) sum = bias[c];
#pragma unroll
    for (int dy = 0; dy < kDepthwiseSize; ++dy) {
      float line[kPixels + 2 * kReach];
      for (int i = 0; i < kPixels + 2 * kReach; ++i) {
        line[i] = value_at(y + dy - kReach, left + i - kReach, c);
      }
      for (int dx = 0; dx < kDepthwiseSize; ++dx) {
        const float weight = weights[dy * kDepthwiseSize + dx][c];
        for (int i = 0; i < kPixels; ++i) sums[i] += weight * line[i + dx];
      }
    }
    for (int i = 0; i < kPixels; ++i) {
      if (left + i < input.width) output[y * input.width + left + i][c] = sums[i];
    }
  }

  __device__ float value_at(int y, int x, int c) const {
    const bool inside = y >= 0 && y < input.height && x >= 0 && x < input.width;
    return inside ? input.data[(y * input.width + x) * input.channels + c] : 0;
  }
};

// A thread for each output.
struct MaxPool {
  using Shared = Nothing;

  View input;
  Window window;
  View output;

  dim3 grid() const { return divide_up(output.rows * output.channels, kThreads); }

  __device__ void operator()(Shared& /*shared*/) const {
    const int c = grid_thread() % output.channels;
    const int row = grid_thread() / output.channels;
    if (row >= output.rows) return;
    const int top = row / output.width * window.stride.height - window.padding.height;
    const int left = row % output.width * window.stride.width - window.padding.width;
    float largest = -INFINITY;
    for (int y = top; y < top + window.kernel.height; ++y) {
      for (int x = left; x < left + window.kernel.width; ++x) {
        if (y < 0 || y >= input.height || x < 0 || x >= input.width) continue;
        largest = fmaxf(largest, input[y * input.width + x][c]);
      }
    }
    output[row][c] = largest;
  }
};

struct MeanPool {
  using Shared = float[kWarps][kLanes];

  View input;
  float* output;

  dim3 grid() const { return dim3(1, divide_up(input.channels, kLanes)); }

  __device__ void operator()(Shared& shared) const {
    const auto share = [this](int /*row*/) { return 1.F / input.rows; };
    sum_rows(input, share, shared, output);
  }
};

}  // namespace recto::cuda
