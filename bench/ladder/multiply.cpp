#include "tile.h"

namespace recto::ladder {
namespace {

// The definition. The inner loop walks down a column of `right`: a new cache line for each product.
Kernel plain(const Matrices& m) {
  return [m] {
    for (int i = 0; i < m.rows; ++i) {
      for (int j = 0; j < m.columns; ++j) {
        float sum = 0;
        for (int k = 0; k < m.depth; ++k)
          sum += m.left[i * m.depth + k] * m.right[k * m.columns + j];
        m.output[i * m.columns + j] += sum;
      }
    }
  };
}

// With the two inner loops swapped, memory is read in order, and no sum waits for the one before.
Kernel reordered(const Matrices& m) {
  return [m] {
    for (int i = 0; i < m.rows; ++i) {
      float* sums = m.output + i * m.columns;
      for (int k = 0; k < m.depth; ++k) {
        const float factor = m.left[i * m.depth + k];
        for (int j = 0; j < m.columns; ++j) sums[j] += factor * m.right[k * m.columns + j];
      }
    }
  };
}

// The same, a vector at a time. Each multiply-add still costs two loads and a store.
Kernel vectors(const Matrices& m) {
  return [m] {
    for (int i = 0; i < m.rows; ++i) {
      for (int k = 0; k < m.depth; ++k) {
        add_scaled(m.output + i * m.columns, m.left[i * m.depth + k], m.right + k * m.columns,
                   m.columns);
      }
    }
  };
}

// In a tile, each vector of `right` that is loaded serves six rows, and nothing is stored.
Kernel tiles(const Matrices& m) {
  return [m] {
    for (int i = 0; i < m.rows; i += kTileRows) {
      for (int j = 0; j < m.columns; j += kTileColumns) {
        add_tile({m.left + i * m.depth, m.depth}, {m.right + j, m.columns},
                 {m.output + i * m.columns + j, m.columns}, m.depth);
      }
    }
  };
}

// A tile's part of `right` is now one run of memory, which the CPU fetches ahead.
Kernel packed(const Matrices& m) {
  return [m, right = Packed(m.right, m.depth, m.columns)] {
    for (int i = 0; i < m.rows; i += kTileRows) {
      for (int j = 0; j < m.columns; j += kTileColumns) {
        add_tile({m.left + i * m.depth, m.depth}, right.panel(j),
                 {m.output + i * m.columns + j, m.columns}, m.depth);
      }
    }
  };
}

Kernel blocks(const Matrices& m) {
  return [m, right = Packed(m.right, m.depth, m.columns)] { multiply_in_blocks(m, right); };
}

}  // namespace

// A block of `left` and a panel fit in the second-level cache, and meet there many times.
void multiply_in_blocks(const Matrices& m, const Packed& right) {
  constexpr int kBlockRows = 16 * kTileRows;
  constexpr int kBlockDepth = 512;
  for (int top = 0; top < m.rows; top += kBlockRows) {
    for (int k = 0; k < m.depth; k += kBlockDepth) {
      for (int j = 0; j < m.columns; j += kTileColumns) {
        for (int i = top; i < std::min(top + kBlockRows, m.rows); i += kTileRows) {
          add_tile({m.left + i * m.depth + k, m.depth}, right.panel(j, k),
                   {m.output + i * m.columns + j, m.columns}, std::min(kBlockDepth, m.depth - k));
        }
      }
    }
  }
}

std::vector<Rung<Matrices>> multiply_rungs() {
  return {{"plain loops", plain},    {"loops reordered", reordered}, {"vectors", vectors},
          {"register tiles", tiles}, {"packed weights", packed},     {"cache blocks", blocks}};
}

}  // namespace recto::ladder
