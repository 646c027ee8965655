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

// Takes a square from read(y, x) and gives the transformed one to write(y, x, value).
template <class Transform, class Read, class Write>
RECTO_INLINE void transform_square(Read read, Write write) {
  constexpr int kInputs = Transform::kInputs;
  constexpr int kOutputs = Transform::kOutputs;
  using Number = decltype(read(0, 0));
  Number half_done[kOutputs][kInputs];
  Number input[kInputs];
  Number output[kOutputs];
  RECTO_UNROLL for (int x = 0; x < kInputs; ++x) {
    RECTO_UNROLL for (int y = 0; y < kInputs; ++y) input[y] = read(y, x);
    Transform::apply(input, output);
    RECTO_UNROLL for (int y = 0; y < kOutputs; ++y) half_done[y][x] = output[y];
  }
  RECTO_UNROLL for (int y = 0; y < kOutputs; ++y) {
    Transform::apply(half_done[y], output);
    RECTO_UNROLL for (int x = 0; x < kOutputs; ++x) write(y, x, output[x]);
  }
}

// Transforms `count` squares, whose values read(y, x) points to, into the 36 planes.
template <class Transform, class Source>
RECTO_INLINE void transform_to_planes(Source source, int count, float* planes,
                                      std::ptrdiff_t plane_stride) {
  for_each_vector(count, [&](int i, auto lanes) {
    transform_square<Transform>([&](int y, int x) { return lanes.load(source(y, x) + i); },
                                [&](int y, int x, Vec value) {
                                  const int plane = y * kWinogradPatch + x;
                                  lanes.store(planes + plane * plane_stride + i, value);
                                });
  });
}

RECTO_KERNEL void winograd_filter(const float* taps, std::ptrdiff_t tap_stride, int count,
                                  float* planes, std::ptrdiff_t plane_stride) {
  const auto tap = [&](int y, int x) { return taps + (y * 3 + x) * tap_stride; };
  transform_to_planes<FilterTransform>(tap, count, planes, plane_stride);
}

RECTO_KERNEL void winograd_input(const float* const* pixels, int channels, const Scales& /*scales*/,
                                 float* planes, std::ptrdiff_t plane_stride) {
  const auto pixel = [&](int y, int x) { return pixels[y * kWinogradPatch + x]; };
  transform_to_planes<InputTransform>(pixel, channels, planes, plane_stride);
}

// Adds the shortcut to one vector's channels of a tile, and writes those that lie in the image.
template <class Lanes>
RECTO_INLINE void write_tile(const Vec (&values)[kWinogradTile][kWinogradTile], int channel,
                             Lanes lanes, const TileOutput& tile) {
  const Region& region = tile.region;
  for (int y = 0; y < region.height; ++y) {
    for (int x = 0; x < region.width; ++x) {
      const std::ptrdiff_t offset = y * region.line_stride + x * region.channels + channel;
      Vec value = values[y][x];
      if (tile.shortcut != nullptr) value += lanes.load(tile.shortcut + offset);
      lanes.store(tile.output + offset, activate(tile.activation, value));
    }
  }
}

RECTO_KERNEL void winograd_output(const float* planes, std::ptrdiff_t plane_stride,
                                  const TileOutput& target) {
  const TileOutput tile = target;  // a copy, which no store can be taken to change
  for_each_vector(tile.region.channels, [&](int i, auto lanes) {
    const Vec bias = lanes.load(tile.bias + i);
    Vec values[kWinogradTile][kWinogradTile];
    transform_square<OutputTransform>(
        [&](int y, int x) {
          return lanes.load(planes + (y * kWinogradPatch + x) * plane_stride + i);
        },
        [&](int y, int x, Vec sum) { values[y][x] = sum + bias; });
    write_tile(values, i, lanes, tile);
  });
}

}  // namespace recto::RECTO_ISA
