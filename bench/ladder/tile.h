#pragma once

#include <algorithm>

#include <xsimd/xsimd.hpp>

#include "rung.h"

// What the higher rungs of both ladders stand on.
namespace recto::ladder {

using Vec = xsimd::batch<float>;

inline constexpr int kLanes = Vec::size;
inline constexpr int kTileRows = 6;
// With the row of `right` beside them, the sums fill AVX2's 16 registers or the others' 32.
inline constexpr int kTileVectors = kLanes == 8 ? 2 : 4;
inline constexpr int kTileColumns = kTileVectors * kLanes;

// sums[0, count) += factor * values[0, count)
inline void add_scaled(float* sums, float factor, const float* values, int count) {
  for (int j = 0; j < count; j += kLanes) {
    const Vec sum = Vec::load_unaligned(sums + j) + Vec(factor) * Vec::load_unaligned(values + j);
    sum.store_unaligned(sums + j);
  }
}

// Rows of floats that begin `stride` apart.
template <class Float>
struct Strided {
  Float* data;
  int stride;

  Float* operator[](int row) const { return data + row * stride; }
};

// Adds left * right to one tile of the output, whose sums stay in registers all the while.
inline void add_tile(Strided<const float> left, Strided<const float> right, Strided<float> output,
                     int depth) {
  Vec sums[kTileRows][kTileVectors];
  const auto for_each_sum = [&](auto visit) {
#pragma GCC unroll 6
    for (int i = 0; i < kTileRows; ++i) {
#pragma GCC unroll 4
      for (int v = 0; v < kTileVectors; ++v) visit(sums[i][v], i, v * kLanes);
    }
  };
  for_each_sum([&](Vec& sum, int i, int j) { sum = Vec::load_unaligned(output[i] + j); });
  for (int k = 0; k < depth; ++k) {
    for_each_sum([&](Vec& sum, int i, int j) {
      sum += Vec(left[i][k]) * Vec::load_unaligned(right[k] + j);
    });
  }
  for_each_sum([&](Vec& sum, int i, int j) { sum.store_unaligned(output[i] + j); });
}

// A matrix as panels of one tile's width, each stored whole, in the order that add_tile() reads it.
class Packed {
 public:
  Packed(const float* matrix, int depth, int columns) : depth_(depth) {
    for (int j = 0; j < columns; j += kTileColumns) {
      for (int k = 0; k < depth; ++k) {
        std::copy_n(matrix + k * columns + j, kTileColumns, std::back_inserter(values_));
      }
    }
  }

  // The panel that begins at `column`, from `row` down.
  Strided<const float> panel(int column, int row = 0) const {
    return {&values_[column * depth_ + row * kTileColumns], kTileColumns};
  }

 private:
  int depth_;
  std::vector<float, xsimd::aligned_allocator<float, 64>> values_;
};

// The top of the multiply's ladder. `right` stands in for m.right.
void multiply_in_blocks(const Matrices& m, const Packed& right);

}  // namespace recto::ladder
