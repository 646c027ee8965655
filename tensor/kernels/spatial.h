#pragma once

#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/kernels/loops.h"

// Kernels that treat each channel alone, with a channel in each lane.
namespace recto::RECTO_ISA {

// Seven sums, seven taps and one pixel fit in 16 registers, and ConvNeXt's maps are 7, 14, 28 and
// 56 wide.
inline constexpr int kDepthwiseSpan = 7;

RECTO_KERNEL void depthwise_line(const float* const* lines, int width, int channels,
                                 const float* weights, const float* bias, float* output) {
  const std::ptrdiff_t stride = channels;
  for (int left = 0; left < width; left += kDepthwiseSpan) {
    for_each_vector(channels, [&](int c, auto lanes) {
      Vec sums[kDepthwiseSpan];
      RECTO_UNROLL for (Vec& sum : sums) sum = lanes.load(bias + c);

      for (int y = 0; y < kDepthwiseSize; ++y) {
        if (lines[y] == nullptr) continue;
        Vec taps[kDepthwiseSize];
        RECTO_UNROLL for (int t = 0; t < kDepthwiseSize; ++t) {
          taps[t] = lanes.load(weights + (y * kDepthwiseSize + t) * stride + c);
        }
        // Each pixel is loaded once, and goes into every sum whose window holds it.
        RECTO_UNROLL for (int i = 0; i < kDepthwiseSpan + kDepthwiseSize - 1; ++i) {
          const int x = left + i - kDepthwiseSize / 2;
          if (x < 0 || x >= width) continue;
          const Vec pixel = lanes.load(lines[y] + x * stride + c);
          RECTO_UNROLL for (int s = 0; s < kDepthwiseSpan; ++s) {
            if (s <= i && i - s < kDepthwiseSize) sums[s] = fma(pixel, taps[i - s], sums[s]);
          }
        }
      }

      RECTO_UNROLL for (int s = 0; s < kDepthwiseSpan; ++s) {
        if (left + s < width) lanes.store(output + (left + s) * stride + c, sums[s]);
      }
    });
  }
}

RECTO_KERNEL void max_of_region(const float* input, const Region& region, float* output) {
  for_each_vector(region.channels, [&](int c, auto lanes) {
    Vec largest = lanes.load(input + c);
    for (int y = 0; y < region.height; ++y) {
      for (int x = 0; x < region.width; ++x) {
        const Vec value = lanes.load(input + y * region.line_stride + x * region.channels + c);
        largest = select(value > largest, value, largest);
      }
    }
    lanes.store(output + c, largest);
  });
}

RECTO_KERNEL void mean_of_rows(const float* input, int rows, int channels, float* output) {
  for_each_vector(channels, [&](int c, auto lanes) {
    Vec sum(0.0F);
    for (std::ptrdiff_t row = 0; row < rows; ++row) sum += lanes.load(input + row * channels + c);
    lanes.store(output + c, divide(sum, Vec(static_cast<float>(rows))));
  });
}

}  // namespace recto::RECTO_ISA
