#pragma once

#include <cstdint>

#include "recto/tensor/kernels/multiply.h"
#include "recto/tensor/kernels/simd_integer.h"
#include "recto/tensor/kernels/winograd.h"

#ifdef RECTO_DOT_PAIRS

// Winograd's F(4x4, 3x3) on quantised values, which gives exactly the direct convolution's sums.
//
// At the points 0, 1, -1, 2, -1/2 and infinity, with all fractions cleared, a transformed pixel is
// at most 100 * 255 and a transformed weight 225 * 127, so both fit in 16 bits. The products give
// 900 times each sum, modulo 2^32. Of that factor, 225 is odd and so has an inverse, and the other
// 4 costs two bits: sums below 2^29 come back whole. The customary points would cost six bits.
namespace recto::RECTO_ISA::exact {

// A word holds channel c in its low half and channel c + kLanes in its high half.
using Pairs = xsimd::batch<std::uint16_t, RECTO_XSIMD_ARCH>;

RECTO_INLINE Pairs pair_up(Bits low, Bits high) {
  return __builtin_bit_cast(Pairs, (low & Bits(0xFFFFU)) | (high << 16));
}

template <class Number>
RECTO_INLINE Number twice(Number x) {
  return x + x;
}

struct FilterTransform {
  static constexpr int kInputs = 3;
  static constexpr int kOutputs = kWinogradPatch;

  RECTO_INLINE static void apply(const Pairs* g, Pairs* u) {
    u[0] = Pairs(15) * g[0];
    u[1] = Pairs(0) - Pairs(5) * (g[0] + g[1] + g[2]);
    u[2] = Pairs(5) * (g[0] - g[1] + g[2]);
    u[3] = g[0] + twice(g[1] + twice(g[2]));
    u[4] = twice(g[1] - twice(g[0])) - g[2];
    u[5] = Pairs(15) * g[2];
  }
};

struct InputTransform {
  static constexpr int kInputs = kWinogradPatch;
  static constexpr int kOutputs = kWinogradPatch;

  RECTO_INLINE static void apply(const Pairs* d, Pairs* v) {
    const Pairs odd = d[3] - d[1];
    const Pairs even = d[4] - d[2];
    v[0] = twice(d[0] - d[2] + even) - Pairs(3) * odd;
    v[1] = twice(even + odd) - Pairs(3) * (d[2] + d[3]);
    v[2] = twice(even - odd) + Pairs(3) * (d[2] - d[3]);
    v[3] = odd + twice(even);
    v[4] = even - twice(odd);
    v[5] = twice(d[5] - d[3] - odd) - Pairs(3) * even;
  }
};

struct OutputTransform {
  static constexpr int kInputs = kWinogradPatch;
  static constexpr int kOutputs = kWinogradTile;

  RECTO_INLINE static void apply(const Bits* m, Bits* y) {
    const Bits even = m[1] + m[2];
    const Bits odd = m[1] - m[2];
    y[0] = m[0] + even + m[3] + (m[4] << 3);
    y[1] = odd + twice(m[3]) - (m[4] << 2);
    y[2] = even + (m[3] << 2) + twice(m[4]);
    y[3] = odd + (m[3] << 3) - m[4] + m[5];
  }
};

// Sums start at zero and are left as integers. They may wrap around.
struct PairArithmetic {
  static constexpr int kValuesPerWord = 2;

  RECTO_INLINE static Vec multiply_add(Vec values, Vec weights, Vec sum) {
    return from_bits(dot_pairs(to_bits(values), to_bits(weights), to_bits(sum)));
  }

  template <class Tile>
  RECTO_INLINE static void compute(Tile& tile, const PanelProduct& /*product*/, int /*first_row*/,
                                   Prefetcher& prefetcher) {
    tile.for_each([](Vec& sum, int /*row*/, int /*column*/) { sum = Vec(0.0F); });
    tile.template add_products<PairArithmetic>(prefetcher);
  }
};

RECTO_KERNEL void filter(const Panel& direct, int inputs, float* planes,
                         std::ptrdiff_t plane_stride) {
  constexpr int kValueBits = 32 / kValuesPerWord;
  constexpr std::uint32_t kSign = 1U << (kValueBits - 1);
  for (int word = 0; word < inputs / 2; ++word) {
    const int channel = word / kLanes * 2 * kLanes + word % kLanes;
    const auto weights = [=](int depth, int column) {
      const float* words = direct.data + depth / kValuesPerWord * direct.stride + column;
      const Bits shifted = to_bits(load(words)) >> (depth % kValuesPerWord * kValueBits);
      return ((shifted & Bits(2 * kSign - 1)) ^ Bits(kSign)) - Bits(kSign);
    };
    const auto tap = [=](int y, int x, int column, auto /*lanes*/) {
      const int depth = (y * 3 + x) * inputs + channel;
      return pair_up(weights(depth, column), weights(depth + kLanes, column));
    };
    transform_to_planes<FilterTransform>(direct.stride, tap, planes + word * direct.stride,
                                         plane_stride);
  }
}

// Quantises as it reads. Without the quantisation's zero added, padding stays zero.
RECTO_KERNEL void input(const float* const* pixels, int channels, const Scales& scales,
                        float* planes, std::ptrdiff_t plane_stride) {
  const Vec factor(1 / scales.rows->scale);
  const auto steps = [=](const float* at) { return to_bits(fma(load(at), factor, Vec(kRounder))); };
  const auto pixel = [=](int y, int x, int word, auto /*lanes*/) {
    const float* at = pixels[y * kWinogradPatch + x] + 2 * word;
    return pair_up(steps(at), steps(at + kLanes));
  };
  transform_to_planes<InputTransform>(channels / 2, pixel, planes, plane_stride);
}

RECTO_KERNEL void output(const float* planes, std::ptrdiff_t plane_stride, const TileOutput& tile) {
  constexpr std::uint32_t kInverseOf225 = 0x87654321;
  static_assert(kInverseOf225 * 225U == 1);
  const Vec scale(tile.scales.rows->scale);
  const auto finish = [scale, columns = tile.scales.columns, bias = tile.bias](Bits sum, int i,
                                                                               auto lanes) {
    const Vec exact_sum = to_float(sum * Bits(kInverseOf225)) * Vec(0.25F);
    return fma(exact_sum, scale * lanes.load(columns + i), lanes.load(bias + i));
  };
  transform_to_tile<OutputTransform, Bits>(planes, plane_stride, tile, finish);
}

}  // namespace recto::RECTO_ISA::exact

#endif
