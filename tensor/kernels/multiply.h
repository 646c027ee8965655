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
  explicit Prefetcher(const PanelProduct& product)
      : next_(reinterpret_cast<const char*>(product.upcoming)) {
    const std::ptrdiff_t tiles = (product.rows + kTileRows - 1) / kTileRows;
    const std::ptrdiff_t steps = tiles * product.left.runs * product.left.run_length;
    // In bytes, and rounded up: under many rows, a step's share is less than one float.
    stride_ = (4 * product.upcoming_size + steps - 1) / steps;
    if (stride_ > 4 * kCacheLine) stride_ = 4 * kCacheLine;
  }

  void step() {
    __builtin_prefetch(next_, 0, 2);
    next_ += stride_;
  }

 private:
  const char* next_;
  std::ptrdiff_t stride_;
};

// A tile of the output, held in registers from its first product to its last.
template <int kRows, int kVectors>
class Tile {
 public:
  RECTO_INLINE Tile(const PanelProduct& product, int row, RowCursor& cursor)
      : product_(product),
        offset_(row * product.output_stride),
        last_lanes_(product.right.columns - (kVectors - 1) * kLanes) {
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) left_[r] = cursor.next();
  }

  // Calls visit(sum, row, column) for each vector of sums.
  template <class Visit>
  RECTO_INLINE void for_each(Visit visit) {
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) {
      RECTO_UNROLL for (int v = 0; v < kVectors; ++v) visit(sums_[r][v], r, v * kLanes);
    }
  }

  RECTO_INLINE void add_start() {
    if (product_.start == nullptr) return;
    const float* start = product_.start + offset_;
    for_each([&, stride = product_.output_stride](Vec& sum, int row, int column) {
      const float* source = start + row * stride + column;
      sum += is_whole(column) ? load(source) : load_first(source, last_lanes_);
    });
  }

  template <class Arithmetic>
  RECTO_INLINE void add_products(Prefetcher& prefetcher) {
    const Rows& layout = product_.left;
    const float* right = product_.right.data;
    for (int run = 0; run < layout.runs; ++run) {
      const std::ptrdiff_t begin = run * layout.run_stride;
      for (std::ptrdiff_t k = begin; k != begin + layout.run_length; ++k) {
        for_each([&](Vec& sum, int row, int column) {
          sum = Arithmetic::multiply_add(Vec(left_[row][k]), load(right + column), sum);
        });
        right += product_.right.stride;
        prefetcher.step();
      }
    }
  }

  RECTO_INLINE void write() {
    float* output = product_.output + offset_;
    for_each([&, stride = product_.output_stride](Vec& sum, int row, int column) {
      float* target = output + row * stride + column;
      is_whole(column) ? store(target, sum) : store_first(target, last_lanes_, sum);
    });
  }

 private:
  RECTO_INLINE bool is_whole(int column) const {
    return column < (kVectors - 1) * kLanes || last_lanes_ == kLanes;
  }

  const PanelProduct& product_;
  std::ptrdiff_t offset_;
  int last_lanes_;
  const float* left_[kRows];
  Vec sums_[kRows][kVectors];
};

struct FloatArithmetic {
  static constexpr int kValuesPerWord = 1;

  RECTO_INLINE static Vec multiply_add(Vec value, Vec weights, Vec sum) {
    return fma(value, weights, sum);
  }

  template <class Tile>
  RECTO_INLINE static void compute(Tile& tile, const PanelProduct& product, int /*first_row*/,
                                   Prefetcher& prefetcher) {
    tile.for_each([&](Vec& sum, int /*row*/, int column) { sum = load(product.bias + column); });
    tile.add_start();
    tile.template add_products<FloatArithmetic>(prefetcher);
  }
};

// A pass of its own over a tile that is still in the first-level cache: with the registers free
// again, GELU's constants fit in them.
template <int kRows>
[[gnu::noinline, gnu::flatten]] void apply_gelu(float* output, std::ptrdiff_t stride, int columns) {
  for_each_vector(columns, [&](int i, auto lanes) {
    Vec column[kRows];
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) column[r] = lanes.load(output + r * stride + i);
    gelu(column);
    RECTO_UNROLL for (int r = 0; r < kRows; ++r) lanes.store(output + r * stride + i, column[r]);
  });
}

// A very low tile waits for its own sums, so 49 rows go better as 4 x 6 + 5 x 5 than as 8 x 6 + 1.
RECTO_INLINE int tiles_of_height(int height, int rows) {
  const int tiles = (rows + height - 1) / height;
  const int lower = tiles * height - rows;
  return lower < tiles ? tiles - lower : 0;
}

// Takes its share of the rows from `row` on in tiles of kRows, and leaves the rest to lower tiles.
template <class Arithmetic, int kRows, int kVectors>
[[gnu::noinline, gnu::flatten]] void multiply_tiles(const PanelProduct& product, int row,
                                                    Prefetcher prefetcher) {
  RowCursor cursor(product.left, product.first_row + row);
  for (int left = tiles_of_height(kRows, product.rows - row); left > 0; --left, row += kRows) {
    Tile<kRows, kVectors> tile(product, row, cursor);
    Arithmetic::compute(tile, product, row, prefetcher);
    if (product.activation == Activation::kRelu) {
      tile.for_each([](Vec& sum, int /*row*/, int /*column*/) { sum = relu(sum); });
    }
    tile.write();
    if (product.activation == Activation::kGelu) {
      apply_gelu<kRows>(product.output + row * product.output_stride, product.output_stride,
                        product.right.columns);
    }
  }
  if constexpr (kRows > 1) {
    if (row < product.rows)
      multiply_tiles<Arithmetic, kRows - 1, kVectors>(product, row, prefetcher);
  }
}

template <class Arithmetic, int kVectors = kPanelVectors>
RECTO_KERNEL void multiply_panel(const PanelProduct& product) {
  if constexpr (kVectors > 1) {
    if (product.right.columns <= (kVectors - 1) * kLanes) {
      return multiply_panel<Arithmetic, kVectors - 1>(product);
    }
  }
  multiply_tiles<Arithmetic, kTileRows, kVectors>(product, 0, Prefetcher(product));
}

// The micro-kernel's arithmetic with none of its loads: what `recto bench` calls the peak.
template <class Arithmetic>
RECTO_KERNEL double peak_loop(int repeats) {
  constexpr int kChains = kRegisters * 3 / 4;
  volatile float opaque = 0;  // keeps the compiler from working the result out, or dropping it
  const Vec factor(static_cast<float>(opaque));
  Vec sums[kChains];
  RECTO_UNROLL for (Vec& sum : sums) sum = Vec(static_cast<float>(opaque));
  for (int i = 0; i < repeats; ++i) {
    RECTO_UNROLL for (Vec& sum : sums) sum = Arithmetic::multiply_add(sum, factor, sum);
  }
  Vec total(0.0F);
  RECTO_UNROLL for (const Vec& sum : sums) total += sum;
  float lanes[kLanes];
  store(lanes, total);
  for (const float lane : lanes) opaque = lane;
  return static_cast<double>(repeats) * kChains * kLanes * Arithmetic::kValuesPerWord;
}

template <class Arithmetic>
constexpr MicroKernel micro_kernel() {
  return {kLanes, kPanelVectors, multiply_panel<Arithmetic>, peak_loop<Arithmetic>};
}

}  // namespace recto::RECTO_ISA
