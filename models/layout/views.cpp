#include "recto/models/layout/views.h"

#include <algorithm>

namespace recto {

Array mirror(Array input) {
  const std::ptrdiff_t row_size = std::ptrdiff_t{3} * input.shape[1];
  for (auto row = input.values.begin(); row != input.values.end(); row += row_size) {
    for (auto left = row, right = row + row_size - 3; left < right; left += 3, right -= 3) {
      std::swap_ranges(left, left + 3, right);
    }
  }
  return input;
}

Array flip(Array input) {
  const std::ptrdiff_t row_size = std::ptrdiff_t{3} * input.shape[1];
  auto bottom = input.values.end() - row_size;
  for (auto top = input.values.begin(); top < bottom; top += row_size, bottom -= row_size) {
    std::swap_ranges(top, top + row_size, bottom);
  }
  return input;
}

Array shift(const Array& input, int down, int right) {
  const int height = input.shape[0];
  const int width = input.shape[1];
  Array moved = input;
  auto target = moved.values.begin();
  for (int y = 0; y < height; ++y) {
    const std::ptrdiff_t row = std::clamp(y - down, 0, height - 1);
    for (int x = 0; x < width; ++x) {
      const std::ptrdiff_t pixel = row * width + std::clamp(x - right, 0, width - 1);
      target = std::copy_n(input.values.begin() + 3 * pixel, 3, target);
    }
  }
  return moved;
}

}  // namespace recto
