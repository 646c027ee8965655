#include "recto/nn/context.h"

#include <stdexcept>
#include <utility>

namespace recto {

Temporary Context::upload(const Shape& shape, std::span<const float> values) {
  if (values.size() != shape.size()) throw std::invalid_argument("values do not fill their shape");
  Temporary tensor = take(shape);
  backend_.upload(values, tensor);
  return tensor;
}

Array Context::download(const Tensor& tensor, Extents shape) const {
  Array array{std::move(shape), std::vector<float>(tensor.size())};
  backend_.download(tensor, array.values);
  return array;
}

}  // namespace recto
