#include "recto/tensor/tensor.h"

#include <stdexcept>

namespace recto {

Shape Window::output_shape(const Shape& input, int channels) const {
  const int spare_rows = input.height + 2 * padding.height - kernel.height;
  const int spare_columns = input.width + 2 * padding.width - kernel.width;
  if (input.height < 1 || input.width < 1 || spare_rows < 0 || spare_columns < 0) {
    throw std::runtime_error("the image is too small for this model");
  }
  return {spare_rows / stride.height + 1, spare_columns / stride.width + 1, channels};
}

}  // namespace recto
