#pragma once

#include "recto/tensor/kernels/functions.h"
#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/kernels/loops.h"

// Kernels that run along one row of a matrix.
namespace recto::RECTO_ISA {

RECTO_KERNEL void layer_norm(const float* input, int rows, int count, const float* scale,
                             const float* shift, float* output) {
  const float share = 1 / static_cast<float>(count);
  for (int row = 0; row < rows; ++row, input += count, output += count) {
    const Vec mean(share * sum_over(count, [&](Vec sum, int i, auto lanes) {
                     return sum + lanes.load(input + i);
                   }));
    const float variance = share * sum_over(count, [&](Vec sum, int i, auto lanes) {
                             const Vec deviation = lanes.load(input + i) - mean;
                             return fma(deviation, deviation, sum);
                           });
    const Vec factor(1 / __builtin_sqrtf(variance + kLayerNormEpsilon));
    for_each_vector(count, [&](int i, auto lanes) {
      const Vec normal = (lanes.load(input + i) - mean) * factor;
      lanes.store(output + i, fma(normal, lanes.load(scale + i), lanes.load(shift + i)));
    });
  }
}

RECTO_INLINE float largest_of(const float* input, int count) {
  return reduce(
      count, input[0],
      [&](Vec largest, int i, auto lanes) { return max(largest, lanes.load(input + i)); },
      [](Vec a, Vec b) { return max(a, b); });
}

RECTO_KERNEL void softmax(const float* input, int count, float factor, float* output) {
  const Vec largest(largest_of(input, count));
  const float total = sum_over(count, [&](Vec sum, int i, auto lanes) {
    const Vec term = exp((lanes.load(input + i) - largest) * Vec(factor));
    lanes.store(output + i, term);
    return sum + term;
  });
  const Vec share(1 / total);
  for_each_vector(count, [&](int i, auto lanes) {  //
    lanes.store(output + i, lanes.load(output + i) * share);
  });
}

RECTO_KERNEL SumOfExponentials sum_of_exponentials(const float* input, int count) {
  const float largest = largest_of(input, count);
  return {largest, sum_over(count, [&](Vec sum, int i, auto lanes) {
            return sum + exp(lanes.load(input + i) - Vec(largest));
          })};
}

// The location filter, the sum of three terms, tanh and the score's dot product in one pass. Each
// position is a long chain of dependent steps, so several go side by side.
template <int kPositions>
RECTO_INLINE void score_positions(const CoverageQuery& q, int first, int first_tap, int taps,
                                  float* scores) {
  const float* keys = q.keys + static_cast<std::ptrdiff_t>(first) * q.width;
  const float* coverage = q.coverage + (first + first_tap - q.taps / 2);
  const float* location = q.location + first_tap * q.width;
  const auto step = [&](Vec* sums, int i, auto lanes) {
    Vec x[kPositions];
    RECTO_UNROLL for (int p = 0; p < kPositions; ++p) {
      x[p] = lanes.load(keys + p * q.width + i) + lanes.load(q.query + i);
    }
    for (int t = 0; t < taps; ++t) {
      const Vec tap = lanes.load(location + t * q.width + i);
      RECTO_UNROLL for (int p = 0; p < kPositions; ++p) x[p] = fma(Vec(coverage[p + t]), tap, x[p]);
    }
    RECTO_UNROLL for (int p = 0; p < kPositions; ++p) {
      sums[p] = fma(tanh(x[p]), lanes.load(q.score + i), sums[p]);
    }
  };
  reduce_rows<kPositions>(
      q.width, 0, step, [](Vec a, Vec b) { return a + b; }, scores + first);
}

RECTO_KERNEL void coverage_scores(const CoverageQuery& query, float* scores) {
  constexpr int kUsualTaps = 5;  // as a constant, it keeps the coverage in registers
  constexpr int kTogether = kLanes > 1 ? 4 : 1;
  const int reach = query.taps / 2;
  for (int position = 0; position < query.positions;) {
    const int ahead = query.positions - 1 - position;
    if (query.taps == kUsualTaps && position >= reach && ahead >= reach + kTogether - 1) {
      score_positions<kTogether>(query, position, 0, kUsualTaps, scores);
      position += kTogether;
    } else {
      const int first_tap = position < reach ? reach - position : 0;
      const int taps = reach - first_tap + 1 + (ahead < reach ? ahead : reach);
      score_positions<1>(query, position++, first_tap, taps, scores);
    }
  }
}

RECTO_KERNEL void lstm_cell(const float* gates, const float* more_gates, int count, float* cell,
                            float* hidden) {
  for_each_vector(count, [&](int i, auto lanes) {
    const auto gate = [&](int index) {
      return lanes.load(gates + index * count + i) + lanes.load(more_gates + index * count + i);
    };
    const Vec kept = sigmoid(gate(1)) * lanes.load(cell + i);
    const Vec updated = fma(sigmoid(gate(0)), tanh(gate(2)), kept);
    lanes.store(cell + i, updated);
    lanes.store(hidden + i, sigmoid(gate(3)) * tanh(updated));
  });
}

}  // namespace recto::RECTO_ISA
