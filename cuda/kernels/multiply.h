#pragma once

#include "recto/cuda/kernels/block.h"
#include "recto/tensor/backend.h"

namespace recto::cuda {

inline constexpr int kQuad = 4;

// Four floats that move in one instruction.
struct alignas(16) Quad {
  float at[kQuad];
};

// A convolution as a matrix product. The left side, with a row for each output pixel's window, is
// never built: with channels last, each line of a window is one run of the input's floats.
struct Product {
  View input;
  Window window;
  int depth;
  bool reads_quads;     // whether the input's pixels are whole, aligned quads
  const Quad* weights;  // [depth, outputs], each row filled out with zeros to whole quads
  const float* bias;
  const float* shortcut;  // or null
  Activation activation;
  View output;

  // Where a window begins: a line of the input, and a float along it. Either may be outside.
  struct Corner {
    int y;
    int x;
  };

  __device__ Corner corner_of(int row) const {
    if (row >= output.rows) return {input.height, 0};
    return {row / output.width * window.stride.height - window.padding.height,
            (row % output.width * window.stride.width - window.padding.width) * input.channels};
  }

  // The k-th input of a window, or null where it is zero.
  __device__ const float* find(Corner corner, int k) const {
    const int run = window.kernel.width * input.channels;
    const int line = input.width * input.channels;
    const int y = corner.y + k / run;
    const int x = corner.x + k % run;
    if (k >= depth || y < 0 || y >= input.height || x < 0 || x >= line) return nullptr;
    return input.data + y * line + x;
  }

  __device__ Quad left(Corner corner, int k) const {
    Quad quad{};
    if (reads_quads) {
      if (const float* first = find(corner, k)) quad = *reinterpret_cast<const Quad*>(first);
      return quad;
    }
    for (int i = 0; i < kQuad; ++i) {
      if (const float* value = find(corner, k + i)) quad.at[i] = *value;
    }
    return quad;
  }

  __device__ Quad right(int k, int quad) const {
    const int quads = (output.channels + kQuad - 1) / kQuad;
    if (k >= depth || quad >= quads) return {};
    return weights[static_cast<std::size_t>(k) * quads + quad];
  }

  __device__ void finish(int row, int column, float sum) const {
    if (row >= output.rows || column >= output.channels) return;
    sum += bias[column];
    if (shortcut != nullptr) sum += shortcut[row * output.channels + column];
    if (activation == Activation::kRelu && sum < 0) sum = 0;
    if (activation == Activation::kGelu) sum *= (1 + erff(sum * 0.70710678F)) / 2;
    output[row][column] = sum;
  }
};

// A block makes a square tile of the output, and a thread keeps 4x4 of its sums in registers. One
// image seldom has enough large tiles to fill a GPU, so in a smaller tile the spare threads form
// teams, each of which takes a part of the depth. They are added in a fixed order.
template <int kSide>
struct Multiply {
  static constexpr int kAcross = kSide / kQuad;  // a team is kAcross x kAcross threads
  static constexpr int kTeams = kThreads / (kAcross * kAcross);
  static constexpr int kLoads = 2;  // quads of each side that a thread fetches for one step
  static constexpr int kStepQuads = kLoads * kThreads / kSide;
  static constexpr int kStep = kStepQuads * kQuad;  // of the depth

  struct Shared {
    Quad left[kSide][kStepQuads + 1];  // the spare quad puts neighbouring rows in different banks
    Quad right[kStep][kAcross];
    Quad sums[kTeams][kSide][kAcross];
  };

  Product product;

  dim3 grid() const {
    return dim3(divide_up(product.output.rows, kSide), divide_up(product.output.channels, kSide));
  }

  __device__ void operator()(Shared& shared) const {
    const int first_row = static_cast<int>(blockIdx.x) * kSide;
    const int first_column = static_cast<int>(blockIdx.y) * kSide;
    // Four lanes in a row form a square, so that each quad they read serves two of them.
    const int square = thread() / 4;
    const int x = square % (kAcross / 2) * 2 + thread() % 2;
    const int y = square / (kAcross / 2) % (kAcross / 2) * 2 + thread() / 2 % 2;
    const int team = thread() / (kAcross * kAcross);

    const int left_quad = thread() % kStepQuads;
    const int right_quad = thread() % kAcross;
    const auto left_row = [](int load) { return (load * kThreads + thread()) / kStepQuads; };
    const auto right_row = [](int load) { return (load * kThreads + thread()) / kAcross; };
    Product::Corner corners[kLoads];
    for (int i = 0; i < kLoads; ++i) corners[i] = product.corner_of(first_row + left_row(i));
    Quad next_left[kLoads];
    Quad next_right[kLoads];
    const auto fetch = [&](int k) {
#pragma unroll
      for (int i = 0; i < kLoads; ++i) {
        next_left[i] = product.left(corners[i], k + left_quad * kQuad);
        next_right[i] = product.right(k + right_row(i), first_column / kQuad + right_quad);
      }
    };

    Quad sums[kQuad] = {};
    fetch(0);
    for (int k = 0; k < product.depth; k += kStep) {
      for (int i = 0; i < kLoads; ++i) {
        shared.left[left_row(i)][left_quad] = next_left[i];
        shared.right[right_row(i)][right_quad] = next_right[i];
      }
      __syncthreads();
      if (k + kStep < product.depth) fetch(k + kStep);  // on its way during the arithmetic
#pragma unroll
      for (int i = 0; i < kStepQuads / kTeams; ++i) add(shared, i * kTeams + team, y, x, sums);
      __syncthreads();
    }

    for (int i = 0; i < kQuad; ++i) shared.sums[team][y + i * kAcross][x] = sums[i];
    __syncthreads();
    for (int place = thread(); place < kSide * kSide; place += kThreads) {
      const int row = place / kSide;
      const int column = place % kSide;
      float sum = 0;
      for (const auto& part : shared.sums) sum += part[row][column / kQuad].at[column % kQuad];
      product.finish(first_row + row, first_column + column, sum);
    }
  }

  // One quad of the depth: eight loads for 64 multiply-adds.
  __device__ static void add(const Shared& shared, int quad, int y, int x, Quad (&sums)[kQuad]) {
    Quad right[kQuad];
    for (int k = 0; k < kQuad; ++k) right[k] = shared.right[quad * kQuad + k][x];
    for (int i = 0; i < kQuad; ++i) {
      const Quad left = shared.left[y + i * kAcross][quad];
      for (int k = 0; k < kQuad; ++k) {
        for (int j = 0; j < kQuad; ++j) sums[i].at[j] += left.at[k] * right[k].at[j];
      }
    }
  }
};

}  // namespace recto::cuda
