#pragma once

#include <cstdint>

#include "recto/cuda/kernels/block.h"
#include "recto/tensor/backend.h"

namespace recto::cuda {

// A warp for each row.
struct LayerNorm {
  using Shared = Nothing;

  View input;
  const float* scale;
  const float* shift;
  View output;

  dim3 grid() const { return divide_up(input.rows, kWarps); }

  __device__ void operator()(Shared& /*shared*/) const {
    if (grid_warp() >= input.rows) return;
    const float* x = input[grid_warp()];
    float sum = 0;
    for (int c = lane(); c < input.channels; c += kLanes) sum += x[c];
    const float mean = across_warp(sum, Sum()) / input.channels;
    float squares = 0;
    for (int c = lane(); c < input.channels; c += kLanes) squares += (x[c] - mean) * (x[c] - mean);
    const float factor =
        1 / sqrtf(across_warp(squares, Sum()) / input.channels + kLayerNormEpsilon);
    for (int c = lane(); c < input.channels; c += kLanes) {
      output[grid_warp()][c] = (x[c] - mean) * factor * scale[c] + shift[c];
    }
  }
};

// A block for each row.
struct Softmax {
  using Shared = float[kWarps];

  View input;
  View output;

  dim3 grid() const { return input.rows; }

  __device__ void operator()(Shared& shared) const {
    const int row = static_cast<int>(blockIdx.x);
    const SoftmaxScale scale = softmax_scale(input[row], input.channels, shared);
    for (int c = thread(); c < input.channels; c += kThreads) {
      output[row][c] = scale.probability(input[row][c]);
    }
  }
};

// A thread for each output.
struct LstmCell {
  using Shared = Nothing;

  View gates;
  View more_gates;
  View cell;
  View hidden;

  dim3 grid() const { return divide_up(cell.rows * cell.channels, kThreads); }

  __device__ void operator()(Shared& /*shared*/) const {
    const int c = grid_thread() % cell.channels;
    const int row = grid_thread() / cell.channels;
    if (row >= cell.rows) return;
    const auto gate = [&](int index) {
      return gates[row][index * cell.channels + c] + more_gates[row][index * cell.channels + c];
    };
    const auto sigmoid = [](float x) { return 1 / (1 + expf(-x)); };
    const float updated = fmaf(sigmoid(gate(0)), tanhf(gate(2)), sigmoid(gate(1)) * cell[row][c]);
    hidden[row][c] = sigmoid(gate(3)) * tanhf(updated);
    cell[row][c] = updated;
  }
};

// The indices travel among the kernel's arguments, which saves a copy.
struct GatherRows {
  using Shared = Nothing;
  static constexpr int kMostRows = 32;

  View table;
  View output;
  int indices[kMostRows] = {};

  dim3 grid() const { return dim3(divide_up(output.channels, kThreads), output.rows); }

  __device__ void operator()(Shared& /*shared*/) const {
    const int row = static_cast<int>(blockIdx.y);
    const int c = grid_thread();
    if (c < output.channels) output[row][c] = table[indices[row]][c];
  }
};

// A block for each row finds the largest candidate and strikes it out, k times. A thread touches
// only its own columns of `candidates`, where NaN marks those that are out.
struct TopK {
  struct Shared {
    float values[kWarps];
    int columns[kWarps];
  };

  View logits;
  const std::uint8_t* allowed;
  View candidates;
  int k;
  Choice* choices;

  dim3 grid() const { return logits.rows; }

  __device__ void operator()(Shared& shared) const {
    const int row = static_cast<int>(blockIdx.x);
    const int count = logits.channels;
    float* left = candidates[row];
    for (int c = thread(); c < count; c += kThreads) {
      // A logit that is no number goes first, so that the caller sees it.
      left[c] = allowed[row * count + c] != 0 ? fminf(logits[row][c], INFINITY) : NAN;
    }
    const SoftmaxScale scale = softmax_scale(logits[row], count, shared.values);

    for (int rank = 0; rank < k; ++rank) {
      float mine = -INFINITY;
      int column = count;
      for (int c = thread(); c < count; c += kThreads) {
        if (column == count ? left[c] >= mine : left[c] > mine) {
          mine = left[c];
          column = c;
        }
      }
      const float largest = across_block(mine, Largest(), shared.values);
      column = across_block(mine == largest ? column : count, Least(), shared.columns);
      if (thread() != column % kThreads) continue;
      if (column == count) {
        choices[row * k + rank] = {-1, 0};
      } else {
        choices[row * k + rank] = {column, scale.log_probability(logits[row][column])};
        left[column] = NAN;
      }
    }
  }
};

}  // namespace recto::cuda
