#include "recto/nn/weights.h"

#include "recto/io/model_file.h"

namespace recto {

WeightSource weights_in(const ModelFile& file) {
  return [file](const std::string& name, const Extents& shape) { return file.floats(name, shape); };
}

Parameter::Parameter(const Backend& backend, const Shape& shape)
    : Tensor{shape}, memory_(backend.allocate(shape.size())) {
  data = memory_.get();
}

Parameter::Parameter(const Backend& backend, const Shape& shape, std::span<const float> values)
    : Parameter(backend, shape) {
  backend.upload(values, *this);
}

Weights Weights::operator[](std::string_view name) const {
  Weights inner = *this;
  inner.prefix_.append(name).push_back('.');
  return inner;
}

std::vector<float> Weights::read(std::string_view name, const Extents& shape) const {
  return source_(prefix_ + std::string(name), shape);
}

Parameter Weights::vector(std::string_view name, int size) const {
  return {*backend_, Shape::matrix(1, size), read(name, {size})};
}

}  // namespace recto
