#include "recto/tensor/multiply.h"

#include <algorithm>
#include <array>
#include <limits>

namespace recto {
namespace {

// A block of the left side and two panels, the one in use and the next, share the second-level
// cache. The block then meets every panel, and each panel every row of the block.
constexpr int kBlockDepth = 768;
constexpr int kBlockFloats = 80 * 1024;

constexpr std::array<float, 4 * kCacheLine> kNoBias{};

// Integers are never sliced: their sums cannot wait in an output that may hold the shortcut.
bool is_sliced(const Product& product) {
  return product.right.depth() > kBlockDepth && product.scales.rows == nullptr;
}

Split slices_of_run(const Product& product) {
  return Split::into_blocks(product.left.run_length, kBlockDepth, 1);
}

Scales scales_from(const Scales& all, int row, int column) {
  if (all.rows == nullptr) return all;
  return {all.rows + row * all.row_step, all.row_step, all.columns + column,
          all.column_sums + column};
}

Split row_blocks(const Product& product) {
  const int depth = is_sliced(product) ? slices_of_run(product).largest() : product.right.depth();
  return Split::into_blocks(product.rows.size(), kBlockFloats / depth, kTileRows);
}

// The rows of `whole` that lie in the group, with their share of the prefetching.
PanelProduct part_within(const PanelProduct& whole, const RowGroup& group, int column) {
  const int skipped = std::clamp(group.rows.begin - whole.first_row, 0, whole.rows);
  PanelProduct part = whole;
  part.first_row += skipped;
  part.rows = std::min(group.rows.end - whole.first_row, whole.rows) - skipped;
  part.left.data += group.runs.begin * whole.left.run_stride;
  part.left.runs = group.runs.size();
  part.right.data += group.runs.begin * whole.left.run_length * whole.right.stride;
  part.scales = scales_from(whole.scales, skipped, 0);
  part.scales.column_sums = group.column_sums + column;
  if (whole.start != nullptr) part.start += skipped * whole.output_stride;
  part.output += skipped * whole.output_stride;
  part.upcoming += whole.upcoming_size * skipped / whole.rows;
  part.upcoming_size = whole.upcoming_size * part.rows / whole.rows;
  return part;
}

// Adds the products of `left`, a slice of the depth that starts at `first`, to part of the output.
// Sums wait in the output between slices, and go on exactly as if they had stayed in a register.
void multiply_slice(const Product& product, const Rows& left, int first, Range rows, Range panels) {
  const Panels& right = product.right;
  const int depth = left.runs * left.run_length;
  const bool is_first = first == 0;
  const bool is_last = first + depth == right.depth();
  for (int index = panels.begin; index < panels.end; ++index) {
    const int column = right.first_column(index);
    const std::ptrdiff_t offset = rows.begin * product.output_stride + column;
    const float* start = is_first ? product.shortcut : product.output;

    Panel next = right.panel(0);
    int next_depth = depth;
    if (index + 1 < panels.end) {
      next = right.panel(index + 1, first);
    } else if (!is_last) {
      next = right.panel(panels.begin, first + depth);
      next_depth = std::min(depth, right.depth() - first - depth);
    } else if (product.upcoming != nullptr) {
      next.data = product.upcoming;
    } else {
      next_depth = 0;
    }

    const PanelProduct whole{
        .left = left,
        .first_row = product.rows.begin + rows.begin,
        .rows = rows.size(),
        .right = right.panel(index, first),
        .scales = scales_from(product.scales, rows.begin, column),
        .bias = is_first && product.bias != nullptr ? product.bias + column : kNoBias.data(),
        .start = start != nullptr ? start + offset : nullptr,
        .output = product.output + offset,
        .output_stride = product.output_stride,
        .activation = is_last ? product.activation : Activation::kNone,
        .upcoming = next.data,
        .upcoming_size = static_cast<std::ptrdiff_t>(next_depth) * next.columns,
    };
    if (product.groups.empty()) right.kernel().multiply_panel(whole);
    for (const RowGroup& group : product.groups) {
      const PanelProduct part = part_within(whole, group, column);
      if (part.rows > 0) right.kernel().multiply_panel(part);
    }
  }
}

void multiply_block(const Product& product, Range rows, Range panels) {
  const Rows& left = product.left;
  if (!is_sliced(product)) return multiply_slice(product, left, 0, rows, panels);

  const Split slices = slices_of_run(product);
  for (int run = 0; run < left.runs; ++run) {
    for (int part = 0; part < slices.parts(); ++part) {
      Rows slice = left;
      slice.data += run * left.run_stride + slices[part].begin;
      slice.runs = 1;
      slice.run_length = slices[part].size();
      multiply_slice(product, slice, run * left.run_length + slices[part].begin, rows, panels);
    }
  }
}

}  // namespace

Rows rows_of(const float* data, int columns, std::ptrdiff_t stride) {
  return {.data = data,
          .per_line = std::numeric_limits<int>::max(),
          .row_stride = stride,
          .line_stride = 0,
          .runs = 1,
          .run_length = columns,
          .run_stride = 0};
}

Panels::Panels(const MicroKernel& kernel, float* data, int depth, int columns, bool packed)
    : kernel_(&kernel), data_(data), depth_(depth), columns_(columns), packed_(packed) {
  // Five vectors are better cut as 3 + 2 than as 4 + 1: a narrow tile cannot keep the CPU busy.
  const int vectors = divide_up(columns, kernel.lanes);
  width_ = divide_up(vectors, divide_up(vectors, kernel.panel_vectors)) * kernel.lanes;
}

Panels Panels::packed(const MicroKernel& kernel, float* data, int depth, int columns) {
  return {kernel, data, depth, columns, true};
}

std::size_t Panels::packed_size(const MicroKernel& kernel, int depth, int columns) {
  return static_cast<std::size_t>(depth) * round_up(columns, kernel.lanes);
}

Panels Panels::in_place(const MicroKernel& kernel, const Tensor& matrix) {
  return {kernel, matrix.data, matrix.rows(), matrix.channels, false};
}

Panel Panels::panel(int index, int first_row) const {
  const std::ptrdiff_t column = first_column(index);
  const int columns = std::min(width_, columns_ - first_column(index));
  const int stride = packed_ ? round_up(columns, kernel_->lanes) : columns_;
  const float* top = data_ + (packed_ ? column * depth_ : column);
  return {top + static_cast<std::ptrdiff_t>(first_row) * stride, columns, stride};
}

void Panels::fill(Range rows, const float* source, std::ptrdiff_t row_stride,
                  std::ptrdiff_t column_stride) const {
  for (int index = 0; index < count(); ++index) {
    const Panel target = panel(index, rows.begin);
    float* top = data_ + (target.data - data_);
    // A few rows at a time, so that a transposition reads and writes whole cache lines.
    for (int first = 0; first < rows.size(); first += kCacheLine) {
      const int end = std::min(first + kCacheLine, rows.size());
      for (int j = 0; j < target.columns; ++j) {
        const float* column = source + (first_column(index) + j) * column_stride;
        for (std::ptrdiff_t k = first; k < end; ++k) {
          top[k * target.stride + j] = column[k * row_stride];
        }
      }
      for (std::ptrdiff_t k = first; k < end; ++k) {
        std::fill(top + k * target.stride + target.columns, top + (k + 1) * target.stride, 0.0F);
      }
    }
  }
}

void multiply(const Product& product) {
  const Split blocks = row_blocks(product);
  for (int block = 0; block < blocks.parts(); ++block) {
    multiply_block(product, blocks[block], {0, product.right.count()});
  }
}

void multiply(Team& team, const Product& product) {
  const Panels& right = product.right;
  const int rows = product.rows.size();
  // Fewer rows than a tile take as long as a tile, since they wait for the same weights.
  const int tasks =
      task_count(team, 1.0 * std::max(rows, kTileRows) * right.depth() * right.columns());

  // By rows if each task gets enough of them, as the layers before and after are cut. Otherwise by
  // columns too, so that each weight is fetched by one thread.
  const int least_blocks = row_blocks(product).parts();
  const bool by_rows = rows >= kRowsWorthWeights * team.size();
  const Split panels(right.count(), by_rows ? 1 : divide_up(tasks, least_blocks));
  const int sharers = divide_up(std::min(tasks, team.size()), panels.parts());
  const Split blocks(rows, round_up(least_blocks, sharers), kTileRows);
  team.for_each(blocks.parts() * panels.parts(), [&](int task, int /*thread*/) {
    multiply_block(product, blocks[task / panels.parts()], panels[task % panels.parts()]);
  });
}

}  // namespace recto
