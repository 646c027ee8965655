#include "recto/tensor/tensor.h"

#include <limits>
#include <stdexcept>
#include <utility>

namespace recto {

Shape matrix_of(Images images) {
  std::size_t rows = 0;
  for (const Tensor& image : images) rows += static_cast<std::size_t>(image.height) * image.width;
  if (rows > std::numeric_limits<int>::max()) throw std::runtime_error("the batch is too large");
  return Shape::matrix(static_cast<int>(rows), images.front().channels);
}

void lay_out(std::span<Tensor> images, float* data) {
  for (Tensor& image : images) image.data = std::exchange(data, data + image.size());
}

Shape Window::output_shape(const Shape& input, int channels) const {
  const int spare_rows = input.height + 2 * padding.height - kernel.height;
  const int spare_columns = input.width + 2 * padding.width - kernel.width;
  if (input.height < 1 || input.width < 1 || spare_rows < 0 || spare_columns < 0) {
    throw std::runtime_error("the image is too small for this model");
  }
  return {spare_rows / stride.height + 1, spare_columns / stride.width + 1, channels};
}

}  // namespace recto
