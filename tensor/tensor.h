#pragma once

#include <cstddef>
#include <span>

namespace recto {

inline constexpr int kCacheLine = 16;  // in floats

constexpr int divide_up(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int round_up(int value, int multiple) {
  return divide_up(value, multiple) * multiple;
}

// Channels come last: a pixel's channels lie side by side, and pixels follow row by row. A matrix
// is an image one pixel wide, so that an image can be read as a matrix with a row for each pixel.
struct Shape {
  int height = 0;
  int width = 0;
  int channels = 0;

  static Shape matrix(int rows, int columns) { return {rows, 1, columns}; }

  int rows() const { return height * width; }
  std::size_t size() const { return static_cast<std::size_t>(height) * width * channels; }
  bool operator==(const Shape&) const = default;
};

// A view of floats in a backend's memory, which only that backend may read or write.
struct Tensor : Shape {
  float* data = nullptr;

  const Shape& shape() const { return *this; }
  float* row(int index) const { return data + static_cast<std::size_t>(index) * channels; }
  float* pixel(int y, int x) const { return row(y * width + x); }
  Tensor slice(int first_row, int count) const { return {matrix(count, channels), row(first_row)}; }
  // As a matrix with a row for each line of pixels.
  Tensor lines() const { return {matrix(height, width * channels), data}; }
};

// The images of a batch, which may differ in height and width.
using Images = std::span<const Tensor>;

inline Images batch_of_one(const Tensor& image) {
  return {&image, 1};
}

template <class Work>
void for_each_image(Images inputs, Images outputs, const Work& work) {
  for (std::size_t i = 0; i < inputs.size(); ++i) work(inputs[i], outputs[i]);
}

// The matrix that has a row for each pixel of the images. Throws if an int cannot count them.
Shape matrix_of(Images images);

// Places the images one after the other from `data` on.
void lay_out(std::span<Tensor> images, float* data);

struct Extent {
  int height = 1;
  int width = 1;

  int area() const { return height * width; }
  bool operator==(const Extent&) const = default;
};

// How a convolution or a pooling moves over an image.
struct Window {
  Extent kernel;
  Extent stride;
  Extent padding{0, 0};

  // The positions at which the whole kernel lies on the padded image. Throws if there is none.
  Shape output_shape(const Shape& input, int channels) const;
  bool operator==(const Window&) const = default;
};

inline constexpr Window kSameSize3x3{{3, 3}, {1, 1}, {1, 1}};

}  // namespace recto
