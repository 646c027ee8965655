#include <array>

#include "tile.h"

namespace recto::ladder {
namespace {

// The definition. With channels last, a line of a window is one run of 3 x inputs floats.
Kernel plain(const Maps& m) {
  return [m] {
    const int run = 3 * m.inputs;
    for (int y = 0; y < m.height; ++y) {
      for (int x = 0; x < m.width; ++x) {
        for (int o = 0; o < m.outputs; ++o) {
          float sum = 0;
          for (int line = 0; line < 3; ++line) {
            for (int k = 0; k < run; ++k) {
              sum += m.input_at(y + line, x)[k] * m.weights[(line * run + k) * m.outputs + o];
            }
          }
          m.output_at(y, x)[o] += sum;
        }
      }
    }
  };
}

// A pixel's outputs lie side by side, so they are the lanes of a vector.
Kernel vectors(const Maps& m) {
  return [m] {
    const int run = 3 * m.inputs;
    for (int y = 0; y < m.height; ++y) {
      for (int x = 0; x < m.width; ++x) {
        for (int line = 0; line < 3; ++line) {
          for (int k = 0; k < run; ++k) {
            add_scaled(m.output_at(y, x), m.input_at(y + line, x)[k],
                       m.weights + (line * run + k) * m.outputs, m.outputs);
          }
        }
      }
    }
  };
}

// Once each window is copied into a row ("im2col"), a convolution is a matrix multiply.
Kernel copied_windows(const Maps& m) {
  const int depth = 9 * m.inputs;
  return [m, depth, right = Packed(m.weights, depth, m.outputs),
          windows = Floats(m.height * m.width * depth)]() mutable {
    float* next = windows.data();
    for (int y = 0; y < m.height; ++y) {
      for (int x = 0; x < m.width; ++x) {
        for (int line = 0; line < 3; ++line) {
          next = std::copy_n(m.input_at(y + line, x), 3 * m.inputs, next);
        }
      }
    }
    multiply_in_blocks({m.height * m.width, depth, m.outputs, windows.data(), {}, m.output}, right);
  };
}

// The copy is not needed: the windows of six neighbours are rows that overlap.
Kernel windows_in_place(const Maps& m) {
  return [m, right = Packed(m.weights, 9 * m.inputs, m.outputs)] {
    const int run = 3 * m.inputs;
    for (int o = 0; o < m.outputs; o += kTileColumns) {
      for (int y = 0; y < m.height; ++y) {
        for (int x = 0; x < m.width; x += kTileRows) {
          for (int line = 0; line < 3; ++line) {
            add_tile({m.input_at(y + line, x), m.inputs}, right.panel(o, line * run),
                     {m.output_at(y, x) + o, m.outputs}, run);
          }
        }
      }
    }
  };
}

// Winograd's F(2, 3). For four inputs d and three weights g, the two outputs are
// to_outputs(from_inputs(d) * from_weights(g)), which takes four products and not six.
std::array<Vec, 4> from_inputs(const std::array<Vec, 4>& d) {
  return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[1] - d[3]};
}
std::array<Vec, 4> from_weights(const std::array<Vec, 3>& g) {
  return {g[0], (g[0] + g[1] + g[2]) * 0.5F, (g[0] - g[1] + g[2]) * 0.5F, g[2]};
}
std::array<Vec, 2> to_outputs(const std::array<Vec, 4>& p) {
  return {p[0] + p[1] + p[2], p[1] - p[2] - p[3]};
}

// Applies one of those along the rows of a square, then down its columns, for `count` channels.
template <std::size_t kFrom, std::size_t kTo>
[[gnu::always_inline]] inline void transform(
    std::array<Vec, kTo> (&along)(const std::array<Vec, kFrom>&), int count, auto source,
    auto target) {
  for (int c = 0; c < count; c += kLanes) {
    std::array<std::array<Vec, kFrom>, kTo> columns;
    for (std::size_t y = 0; y < kFrom; ++y) {
      std::array<Vec, kFrom> row;
      for (std::size_t x = 0; x < kFrom; ++x) row[x] = Vec::load_unaligned(source(y, x) + c);
      for (std::size_t x = 0; const Vec& value : along(row)) columns[x++][y] = value;
    }
    for (std::size_t x = 0; x < kTo; ++x) {
      for (int y = 0; const Vec& value : along(columns[x]))
        value.store_unaligned(target(y++, x) + c);
    }
  }
}

// In two dimensions, 2x2 outputs take 16 products and not 36. Summed over the input channels, they
// are 16 matrix multiplies, one for each "plane". A row of squares at a time stays in the cache.
Kernel winograd(const Maps& m) {
  const int size = m.inputs * m.outputs;
  Floats weights(16 * size);
  transform(
      from_weights, size, [&](int y, int x) { return m.weights + (3 * y + x) * size; },
      [&](int y, int x) { return &weights[(4 * y + x) * size]; });
  std::vector<Packed> planes;
  planes.reserve(16);
  for (int p = 0; p < 16; ++p) planes.emplace_back(&weights[p * size], m.inputs, m.outputs);

  const int squares = m.width / 2;
  return [m, squares, planes, inputs = Floats(16 * squares * m.inputs),
          products = Floats(16 * squares * m.outputs)]() mutable {
    const auto input = [&](int p, int s) { return &inputs[(p * squares + s) * m.inputs]; };
    const auto product = [&](int p, int s) { return &products[(p * squares + s) * m.outputs]; };
    for (int top = 0; top < m.height; top += 2) {
      for (int s = 0; s < squares; ++s) {
        transform(
            from_inputs, m.inputs, [&](int y, int x) { return m.input_at(top + y, 2 * s + x); },
            [&](int y, int x) { return input(4 * y + x, s); });
      }
      std::ranges::fill(products, 0);
      for (int p = 0; p < 16; ++p) {
        multiply_in_blocks({squares, m.inputs, m.outputs, input(p, 0), {}, product(p, 0)},
                           planes[p]);
      }
      for (int s = 0; s < squares; ++s) {
        transform(
            to_outputs, m.outputs, [&](int y, int x) { return product(4 * y + x, s); },
            [&](int y, int x) { return m.output_at(top + y, 2 * s + x); });
      }
    }
  };
}

}  // namespace

std::vector<Rung<Maps>> convolution_rungs() {
  return {{"plain loops", plain},
          {"vectors", vectors},
          {"windows copied", copied_windows},
          {"windows in place", windows_in_place},
          {"Winograd F(2x2, 3x3)", winograd}};
}

}  // namespace recto::ladder
