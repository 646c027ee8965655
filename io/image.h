#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace recto {

// A rectangle of pixels; right and bottom are one past the last.
struct Box {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  std::int64_t area() const { return std::int64_t{width()} * height(); }
  bool empty() const { return right <= left || bottom <= top; }
};

inline Box enclosing(const Box& a, const Box& b) {
  return {std::min(a.left, b.left), std::min(a.top, b.top), std::max(a.right, b.right),
          std::max(a.bottom, b.bottom)};
}

// 8-bit pixels, row by row. One to four channels: grey, grey and alpha, RGB, RGBA.
struct Image {
  int width = 0;
  int height = 0;
  int channels = 1;
  std::vector<std::uint8_t> pixels;

  static Image filled(int width, int height, std::uint8_t value, int channels = 1);

  Box box() const { return {0, 0, width, height}; }
  bool has_alpha() const { return channels % 2 == 0; }
  std::size_t row_size() const { return static_cast<std::size_t>(width) * channels; }
  std::uint8_t* row(int y) { return pixels.data() + y * row_size(); }
  const std::uint8_t* row(int y) const { return pixels.data() + y * row_size(); }
};

// ITU-R BT.601, as in JPEG, for samples of up to 16 bits.
inline std::uint32_t luma(std::uint32_t red, std::uint32_t green, std::uint32_t blue) {
  return (19595 * red + 38470 * green + 7471 * blue + 32768) >> 16;
}

// The image as it looks on white paper, in one channel or in three.
Image to_grey(const Image& image);
Image to_rgb(const Image& image);

}  // namespace recto
