#pragma once

#include "recto/tensor/kernels/functions.h"
#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/kernels/loops.h"

// The micro-kernel of the matrix multiply. Each output is one chain of fused multiply-adds in order
// of depth, in one lane of one register, so the shape of a tile has no bearing on the result.
namespace recto::RECTO_ISA {

// Six rows of sums, one row of the panel and one value of the left side fill the registers.
inline constexpr int kPanelVectors = (kRegisters - 1) / (kTileRows + 1);

// Walks the left side's rows without dividing for each.
class RowCursor {
 public:
  RowCursor(const Rows& rows, int first)
      : rows_(rows), line_(first / rows.per_line), place_(first % rows.per_line) {}

  const float* next() {
    const float* row = rows_.data + line_ * rows_.line_stride + place_ * rows_.row_stride;
    if (++place_ == rows_.per_line) {
      place_ = 0;
      ++line_;
    }
    return row;
  }

 private:
  const Rows& rows_;
  int line_;
  int place_;
};

// Asks for the upcoming weights a little at a time, so that they arrive behind the arithmetic.
class Prefetcher {
 public:
  explicit Prefetcher(const PanelProduct& product) : next_(product.upcoming) {
    const std::ptrdiff_t tiles = (product.rows + kTileRows - 1) / kTileRows;
    stride_ = product.upcoming_size / (tiles * product.left.runs * product.left.run_length);
    if (stride_ > kCacheLine) stride_ = kCacheLine;
  }

  void step() {
    __builtin_prefetch(next_, 0, 2);
    next_ += stride_;
  }

 private:
  const float* next_;
  std::ptrdiff_t stride_;
};

// A tile of the output, held in registers from its first product to its last.
template <int kRows, int kVectors>
class Tile {
 public:
  RECTO_INLINE Tile(const PanelProduct& product, int row)
      : product_(product),
        offset_(row * product.output_stride),
        last_lanes_(product.right.columns - (kVectors - 1) * kLanes) {
    RECTO_UNROLL for (int v = 0; v < kVectors; ++v) {
      const Vec bias = product.bias != nullptr ? read(product.bias, v) : Vec(0.0F);
      RECTO_UNROLL for (int r = 0; r < kRows; ++r) sums_[r][v] = bias;
    }
    if (product.start == nullptr) return;
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) {
      const float* start = product.start + offset_ + r * product.output_stride;
      RECTO_UNROLL for (int v = 0; v < kVectors; ++v) sums_[r][v] += read(start, v);
    }
  }

  RECTO_INLINE void accumulate(RowCursor& cursor, Prefetcher& prefetcher) {
    const float* left[kRows];
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) left[r] = cursor.next();

    const Rows& layout = product_.left;
    const float* right = product_.right.data;
    for (int run = 0; run < layout.runs; ++run) {
      const std::ptrdiff_t begin = run * layout.run_stride;
      for (std::ptrdiff_t k = begin; k != begin + layout.run_length; ++k) {
        Vec weights[kVectors];
        RECTO_UNROLL for (int v = 0; v < kVectors; ++v) weights[v] = load(right + v * kLanes);
        RECTO_UNROLL for (int r = 0; r < kRows; ++r) {
          const Vec value(left[r][k]);
          RECTO_UNROLL for (int v = 0; v < kVectors; ++v) {
            sums_[r][v] = fma(value, weights[v], sums_[r][v]);
          }
        }
        right += product_.right.stride;
        prefetcher.step();
      }
    }
  }

  RECTO_INLINE void write() const {
    float* output = product_.output + offset_;
    const std::ptrdiff_t stride = product_.output_stride;
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) {
      RECTO_UNROLL for (int v = 0; v < kVectors; ++v) {
        float* target = output + r * stride + v * kLanes;
        is_whole(v) ? store(target, sums_[r][v]) : store_first(target, last_lanes_, sums_[r][v]);
      }
    }
  }

 private:
  RECTO_INLINE bool is_whole(int v) const { return v < kVectors - 1 || last_lanes_ == kLanes; }
  RECTO_INLINE Vec read(const float* row, int v) const {
    return is_whole(v) ? load(row + v * kLanes) : load_first(row + v * kLanes, last_lanes_);
  }

  const PanelProduct& product_;
  std::ptrdiff_t offset_;
  int last_lanes_;
  Vec sums_[kRows][kVectors];
};

// A pass of its own over a tile that is still in the first-level cache: with the registers free
// again, the activation's constants fit in them.
template <Activation kActivation>
[[gnu::noinline, gnu::flatten]] void activate_rows(float* output, std::ptrdiff_t stride, int rows,
                                                   int columns) {
  for (int r = 0; r < rows; ++r, output += stride) {
    for_each_vector(columns, [&](int i, auto lanes) {
      lanes.store(output + i, activate(kActivation, lanes.load(output + i)));
    });
  }
}

// Takes as many tiles of kRows rows as there are from `row` on, and leaves the rest to lower tiles.
template <int kRows, int kVectors>
void multiply_tiles(const PanelProduct& product, int row, Prefetcher prefetcher) {
  RowCursor cursor(product.left, product.first_row + row);
  for (; row + kRows <= product.rows; row += kRows) {
    Tile<kRows, kVectors> tile(product, row);
    tile.accumulate(cursor, prefetcher);
    tile.write();

    float* output = product.output + row * product.output_stride;
    if (product.activation == Activation::kRelu) {
      activate_rows<Activation::kRelu>(output, product.output_stride, kRows, product.right.columns);
    } else if (product.activation == Activation::kGelu) {
      activate_rows<Activation::kGelu>(output, product.output_stride, kRows, product.right.columns);
    }
  }
  if constexpr (kRows > 1) {
    if (row < product.rows) multiply_tiles<kRows - 1, kVectors>(product, row, prefetcher);
  }
}

template <int kVectors = kPanelVectors>
void multiply_panel(const PanelProduct& product) {
  if constexpr (kVectors > 1) {
    if (product.right.columns <= (kVectors - 1) * kLanes) {
      return multiply_panel<kVectors - 1>(product);
    }
  }
  multiply_tiles<kTileRows, kVectors>(product, 0, Prefetcher(product));
}

// The micro-kernel's arithmetic with none of its loads: what `recto bench` calls the peak.
inline double peak_loop(int repeats) {
  constexpr int kChains = kRegisters * 3 / 4;
  volatile float opaque = 0.5F;  // keeps the compiler from working the result out, or dropping it
  const Vec factor(static_cast<float>(opaque));
  Vec sums[kChains];
  for (Vec& sum : sums) sum = Vec(static_cast<float>(opaque));
  for (int i = 0; i < repeats; ++i) {
    RECTO_UNROLL for (Vec& sum : sums) sum = fma(factor, factor, sum);
  }
  Vec total(0.0F);
  for (const Vec& sum : sums) total += sum;
  float lanes[kLanes];
  store(lanes, total);
  for (const float lane : lanes) opaque = lane;
  return static_cast<double>(repeats) * kChains * kLanes;
}

}  // namespace recto::RECTO_ISA
