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

void Context::show(std::string_view name, const Tensor& tensor) const {
  if (sights_ == nullptr) return;
  sights_->push_back({name, download(tensor, {tensor.height, tensor.width, tensor.channels})});
}

void Context::show(std::string_view name, std::span<const int> indices) const {
  if (sights_ == nullptr) return;
  sights_->push_back(
      {name, {{static_cast<int>(indices.size())}, {indices.begin(), indices.end()}}});
}

}  // namespace recto
