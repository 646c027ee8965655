#pragma once

#include "recto/tensor/kernels/functions.h"
#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/kernels/loops.h"

// The three transforms of Winograd's F(4x4, 3x3). Each is a one-dimensional transform applied down
// the columns and then along the rows, with a channel in each lane.
namespace recto::RECTO_ISA {

// Polynomials are evaluated at 0, A, -A, B, -B and infinity. These two points lose several times
// less precision than the customary 1 and 2, and their powers are exact in fp32.
inline constexpr float kA = 0.625F;
inline constexpr float kB = 1.5F;

// Three taps to six values.
struct FilterTransform {
  static constexpr int kInputs = 3;
  static constexpr int kOutputs = kWinogradPatch;

  RECTO_INLINE static void at_pair(const Vec* g, float point, float other, Vec* pair) {
    const Vec factor(1 / (2 * point * point * (point * point - other * other)));
    const Vec even = fma(Vec(point * point), g[2], g[0]);
    pair[0] = fma(Vec(point), g[1], even) * factor;
    pair[1] = fma(Vec(-point), g[1], even) * factor;
  }
  RECTO_INLINE static void apply(const Vec* g, Vec* u) {
    u[0] = g[0] * Vec(1 / (kA * kA * kB * kB));
    at_pair(g, kA, kB, u + 1);
    at_pair(g, kB, kA, u + 3);
    u[5] = g[2];
  }
};

// Six pixels to six values.
struct InputTransform {
  static constexpr int kInputs = kWinogradPatch;
  static constexpr int kOutputs = kWinogradPatch;

  RECTO_INLINE static Vec at_end(const Vec* d) {
    return fma(Vec(kA * kA * kB * kB), d[0], fma(Vec(-kA * kA - kB * kB), d[2], d[4]));
  }
  RECTO_INLINE static void at_pair(const Vec* d, float point, float other, Vec* pair) {
    const Vec even = fma(Vec(-other * other), d[2], d[4]);
    const Vec odd = fma(Vec(-other * other), d[1], d[3]);
    pair[0] = fma(Vec(point), odd, even);
    pair[1] = fma(Vec(-point), odd, even);
  }
  RECTO_INLINE static void apply(const Vec* d, Vec* v) {
    v[0] = at_end(d);
    at_pair(d, kA, kB, v + 1);
    at_pair(d, kB, kA, v + 3);
    v[5] = at_end(d + 1);
  }
};

// Six products to four pixels.
struct OutputTransform {
  static constexpr int kInputs = kWinogradPatch;
  static constexpr int kOutputs = kWinogradTile;

  RECTO_INLINE static void apply(const Vec* m, Vec* y) {
    const Vec even_a = m[1] + m[2];
    const Vec odd_a = m[1] - m[2];
    const Vec even_b = m[3] + m[4];
    const Vec odd_b = m[3] - m[4];
    y[0] = m[0] + even_a + even_b;
    y[1] = fma(Vec(kA), odd_a, Vec(kB) * odd_b);
    y[2] = fma(Vec(kA * kA), even_a, Vec(kB * kB) * even_b);
    y[3] = fma(Vec(kA * kA * kA), odd_a, fma(Vec(kB * kB * kB), odd_b, m[5]));
  }
};

// Transforms `count` squares, a vector of them at a time: read(y, x, i, lanes) gives those from i
// on, and write(y, x, i, lanes, value) takes them. One line of many squares is done before the
// next, so that memory is passed over in a few long runs, which the CPU sees coming.
template <class Transform, class Read, class Write>
RECTO_INLINE void transform_squares(int count, Read read, Write write) {
  constexpr int kInputs = Transform::kInputs;
  constexpr int kOutputs = Transform::kOutputs;
  constexpr int kRun = 256;
  using Number = decltype(read(0, 0, 0, AllLanes{}));
  Number half_done[kRun / kLanes][kOutputs][kInputs];
  for (int first = 0; first < count; first += kRun) {
    const int run = count - first < kRun ? count - first : kRun;
    for (int x = 0; x < kInputs; ++x) {
      for_each_vector(run, [&](int i, auto lanes) {
        Number input[kInputs];
        Number output[kOutputs];
        RECTO_UNROLL for (int y = 0; y < kInputs; ++y) input[y] = read(y, x, first + i, lanes);
        Transform::apply(input, output);
        RECTO_UNROLL for (int y = 0; y < kOutputs; ++y) half_done[i / kLanes][y][x] = output[y];
      });
    }
    for (int y = 0; y < kOutputs; ++y) {
      for_each_vector(run, [&](int i, auto lanes) {
        Number output[kOutputs];
        Transform::apply(half_done[i / kLanes][y], output);
        RECTO_UNROLL for (int x = 0; x < kOutputs; ++x) write(y, x, first + i, lanes, output[x]);
      });
    }
  }
}

// Transforms `count` squares into the 36 planes.
template <class Transform, class Read>
RECTO_INLINE void transform_to_planes(int count, Read read, float* planes,
                                      std::ptrdiff_t plane_stride) {
  transform_squares<Transform>(count, read, [=](int y, int x, int i, auto lanes, auto value) {
    lanes.store(planes + (y * kWinogradPatch + x) * plane_stride + i,
                __builtin_bit_cast(Vec, value));
  });
}

// Transforms the planes into a tile, and writes the part that lies in the image. finish(sum, i,
// lanes) gives a value, all but its shortcut and activation.
template <class Transform, class Number, class Finish>
RECTO_INLINE void transform_to_tile(const float* planes, std::ptrdiff_t plane_stride,
                                    const TileOutput& target, Finish finish) {
  const auto read = [=](int y, int x, int i, auto lanes) {
    return __builtin_bit_cast(Number,
                              lanes.load(planes + (y * kWinogradPatch + x) * plane_stride + i));
  };
  // The tile is a copy, which no store can be taken to change.
  const auto write = [finish, tile = target](int y, int x, int i, auto lanes, Number sum) {
    if (y >= tile.region.height || x >= tile.region.width) return;
    const std::ptrdiff_t offset = y * tile.region.line_stride + x * tile.region.channels + i;
    Vec value = finish(sum, i, lanes);
    if (tile.shortcut != nullptr) value += lanes.load(tile.shortcut + offset);
    lanes.store(tile.output + offset, activate(tile.activation, value));
  };
  transform_squares<Transform>(target.region.channels, read, write);
}

RECTO_KERNEL void winograd_filter(const float* taps, std::ptrdiff_t tap_stride, int count,
                                  float* planes, std::ptrdiff_t plane_stride) {
  const auto tap = [=](int y, int x, int i, auto lanes) {
    return lanes.load(taps + (y * 3 + x) * tap_stride + i);
  };
  transform_to_planes<FilterTransform>(count, tap, planes, plane_stride);
}

RECTO_KERNEL void winograd_input(const float* const* pixels, int channels, const Scales& /*scales*/,
                                 float* planes, std::ptrdiff_t plane_stride) {
  const auto pixel = [=](int y, int x, int i, auto lanes) {
    return lanes.load(pixels[y * kWinogradPatch + x] + i);
  };
  transform_to_planes<InputTransform>(channels, pixel, planes, plane_stride);
}

RECTO_KERNEL void winograd_output(const float* planes, std::ptrdiff_t plane_stride,
                                  const TileOutput& tile) {
  const auto finish = [bias = tile.bias](Vec sum, int i, auto lanes) {
    return sum + lanes.load(bias + i);
  };
  transform_to_tile<OutputTransform, Vec>(planes, plane_stride, tile, finish);
}

}  // namespace recto::RECTO_ISA
