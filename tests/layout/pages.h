#pragma once

#include <algorithm>
#include <random>

#include "recto/io/image.h"

// Small drawn pages, for tests that must know where every pixel of ink is.
namespace recto::test {

inline void paint(Image& image, Box box, int level) {
  for (int y = box.top; y < box.bottom; ++y)
    std::fill_n(image.row(y) + box.left, box.width(), level);
}

// Lines of upright strokes of random heights.
inline void write_lines(Image& image, Box box, int level = 30, int pitch = 12) {
  std::minstd_rand chance(box.left + box.top + 1);
  for (int base = box.top + pitch; base <= box.bottom; base += pitch) {
    for (int x = box.left; x + 2 <= box.right; x += 3 + static_cast<int>(chance() % 3)) {
      paint(image, {x, base - pitch / 2 - static_cast<int>(chance() % 4), x + 2, base - 1}, level);
    }
  }
}

inline Image mirror_image(Image grey) {
  for (int y = 0; y < grey.height; ++y) std::reverse(grey.row(y), grey.row(y) + grey.width);
  return grey;
}

inline double mean_level(const Image& image, Box box, int channel = 0) {
  double sum = 0;
  for (int y = box.top; y < box.bottom; ++y) {
    for (int x = box.left; x < box.right; ++x) sum += image.row(y)[x * image.channels + channel];
  }
  return sum / box.area();
}

}  // namespace recto::test
