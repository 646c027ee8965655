// The int8 kernels, compiled once for each instruction set. Sums of integers are exact in any
// order, so instruction sets are free to store and group the values as suits them.
#include "recto/tensor/kernels/integer_winograd.h"
#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/kernels/multiply.h"
#include "recto/tensor/kernels/simd_integer.h"

namespace recto::RECTO_ISA {
namespace {

struct IntegerArithmetic {
  static constexpr int kValuesPerWord = RECTO_ISA::kValuesPerWord;

  // A tile's registers hold integers until the last product has been added.
  RECTO_INLINE static Vec multiply_add(Vec values, Vec weights, Vec sum) {
    return from_bits(dot(to_bits(values), to_bits(weights), to_bits(sum)));
  }

  // The sum of (value - zero) * weight is the sum of value * weight, less zero * the weights' sum.
  template <class Tile>
  RECTO_INLINE static void compute(Tile& tile, const PanelProduct& product, int first_row,
                                   Prefetcher& prefetcher) {
    const Scales& scales = product.scales;
    const auto of_row = [&](int row) { return scales.rows[(first_row + row) * scales.row_step]; };
    tile.for_each([&](Vec& sum, int row, int column) {
      const Bits minus_zero(static_cast<std::uint32_t>(-of_row(row).zero - kValueShift));
      sum = from_bits(minus_zero * load_bits(scales.column_sums + column));
    });
    tile.template add_products<IntegerArithmetic>(prefetcher);
    tile.for_each([&](Vec& sum, int row, int column) {
      const Vec scale = Vec(of_row(row).scale) * load(scales.columns + column);
      sum = fma(to_float(to_bits(sum)), scale, load(product.bias + column));
    });
    tile.add_start();
  }
};

// Keeps a scale's reciprocal finite when all the values are zero.
constexpr float kSmallestRange = 1e-30F;

RECTO_KERNEL void bounds(const float* values, int count, float* least_and_greatest) {
  Vec least(0.0F);
  Vec greatest(0.0F);
  for_each_vector(count, [&](int i, auto lanes) {
    least = min(least, lanes.load(values + i));
    greatest = max(greatest, lanes.load(values + i));
  });
  least_and_greatest[0] = join_halves<kLanes / 2>(&least, [](Vec a, Vec b) { return min(a, b); });
  least_and_greatest[1] =
      join_halves<kLanes / 2>(&greatest, [](Vec a, Vec b) { return max(a, b); });
}

// target = round(values / scale) + zero. Rounding leaves the integer in a float's low bits.
RECTO_INLINE void quantise(const float* values, int count, float scale, int zero, Value* target) {
  const Vec factor(1 / scale);
  const Bits shift(static_cast<std::uint32_t>(zero));
  for_each_vector(count, [&](int i, auto lanes) {
    const Bits steps = to_bits(fma(lanes.load(values + i), factor, Vec(kRounder))) + shift;
    if (lanes.count == kLanes) return narrow(target + i, steps);
    // The lanes beyond the end fill out the last word; their weights are zero.
    Value some[kLanes < 4 ? 4 : kLanes] = {};
    narrow(some, steps);
    for (int j = 0; j < lanes.count; j += kValuesPerWord) {
      __builtin_memcpy(target + i + j, some + j, 4);
    }
  });
}

// 254 steps leave one to spare for rounding, so that no value needs to be clamped.
RECTO_KERNEL void fit_rows(const float* values, int rows, int count, Quantisation* quantisations) {
  for (int row = 0; row < rows; ++row, values += count) {
    float ends[2];
    bounds(values, count, ends);
    const float scale = (ends[1] - ends[0] + kSmallestRange) * (1.0F / 254);
    const float zero = __builtin_fmaf(-ends[0], 1 / scale, kRounder);
    quantisations[row] = {scale, static_cast<int>(__builtin_bit_cast(std::uint32_t, zero) & 0xFFU)};
  }
}

RECTO_KERNEL void quantise_rows(const float* values, int rows, int count,
                                const Quantisation* quantisations, int step, float* words) {
  const int words_per_row = (count - 1) / kValuesPerWord + 1;
  for (int row = 0; row < rows; ++row, values += count, words += words_per_row) {
    const auto [scale, zero] = quantisations[row * step];
    quantise(values, count, scale, zero + kValueShift, reinterpret_cast<Value*>(words));
  }
}

RECTO_KERNEL void quantise_weights(const float* weights, int runs, int run_length, float* words,
                                   float* scale, int* sums) {
  const int count = runs * run_length;
  float ends[2];
  bounds(weights, count, ends);
  *scale = ((ends[1] > -ends[0] ? ends[1] : -ends[0]) + kSmallestRange) / 127;
  auto* steps = reinterpret_cast<Value*>(words);
  quantise(weights, count, *scale, 0, steps);
  for (int run = 0; run < runs; ++run, steps += run_length) {
    int total = 0;
    for (int i = 0; i < run_length; ++i) {
      Value step;
      __builtin_memcpy(&step, steps + i, sizeof step);
      total += step;
    }
    sums[run] = total;
  }
}

}  // namespace

const IntegerKernels kIntegerKernels = {
    .multiply = micro_kernel<IntegerArithmetic>(),
    .values_per_word = kValuesPerWord,
    .bounds = bounds,
    .fit_rows = fit_rows,
    .quantise_rows = quantise_rows,
    .quantise_weights = quantise_weights,
#ifdef RECTO_DOT_PAIRS
    .winograd_filter = exact::filter,
    .winograd = {exact::input, micro_kernel<exact::PairArithmetic>(), exact::output},
#else
    .winograd_filter = nullptr,
    .winograd = {},
#endif
};

}  // namespace recto::RECTO_ISA
