#pragma once

#include <cstddef>
#include <span>

#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/split.h"

// The one matrix multiply behind linear layers, convolutions and attention.
namespace recto {

// The rows of a plain matrix, as the left side of a product.
Rows rows_of(const float* data, int columns, std::ptrdiff_t stride);

// The right side of a product, [depth, columns], cut into panels as wide as the micro-kernel.
class Panels {
 public:
  // Each panel is stored whole, row after row, in the order that the micro-kernel reads it. The
  // values are at `data`, which has room for packed_size() floats.
  static Panels packed(const MicroKernel& kernel, float* data, int depth, int columns);
  static std::size_t packed_size(const MicroKernel& kernel, int depth, int columns);
  // A matrix as it lies, for one that is too short-lived to pack.
  static Panels in_place(const MicroKernel& kernel, const Tensor& matrix);

  // Packs source[k * row_stride + j * column_stride] as row rows.begin + k, column j.
  void fill(Range rows, const float* source, std::ptrdiff_t row_stride,
            std::ptrdiff_t column_stride) const;

  const MicroKernel& kernel() const { return *kernel_; }
  int depth() const { return depth_; }
  int columns() const { return columns_; }
  int count() const { return divide_up(columns_, width_); }
  int first_column(int index) const { return index * width_; }
  Panel panel(int index, int first_row = 0) const;

 private:
  Panels(const MicroKernel& kernel, float* data, int depth, int columns, bool packed);

  const MicroKernel* kernel_;
  float* data_;
  int depth_;
  int columns_;
  int width_;
  bool packed_;
};

// Rows of a product of integers in which only some runs count, since the others are all padding.
struct RowGroup {
  Range rows;
  Range runs;
  const int* column_sums;  // of the weights that those runs meet
};

// output = activation(bias + shortcut + left[rows] * right). The output and the shortcut start at
// the first of `rows`.
struct Product {
  Rows left;
  Range rows;
  Panels right;
  float* output;
  std::ptrdiff_t output_stride;
  Scales scales{};                     // for integers
  std::span<const RowGroup> groups{};  // for integers; if there are any, they hold all the rows
  const float* bias = nullptr;         // padded to whole vectors
  const float* shortcut = nullptr;
  Activation activation = Activation::kNone;
  // The first panel of the product that follows, if there is one of the same shape.
  const float* upcoming = nullptr;
};

void multiply(const Product& product);
void multiply(Team& team, const Product& product);

}  // namespace recto
