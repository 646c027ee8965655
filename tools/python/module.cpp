#include <stdexcept>

#include "binding.h"

namespace recto::python {
namespace {

// Where the value now lies, and what frees it once Python has no more use for it.
template <class Value>
std::pair<Value*, nanobind::capsule> hand_to_python(Value value) {
  auto* owned = new Value(std::move(value));
  return {owned, {owned, [](void* p) noexcept { delete static_cast<Value*>(p); }}};
}

}  // namespace

Pixels pixels_of(const PixelsIn& array) {
  const bool has_channels = array.ndim() == 3 && array.shape(2) <= 4;
  if ((array.ndim() != 2 && !has_channels) || array.size() == 0) {
    throw std::invalid_argument("an image is [height, width] or [height, width, 1 to 4 channels]");
  }
  return {static_cast<int>(array.shape(1)),
          static_cast<int>(array.shape(0)),
          has_channels ? static_cast<int>(array.shape(2)) : 1,
          {array.data(), array.size()}};
}

Image image_from_array(const PixelsIn& array) {
  const auto [width, height, channels, values] = pixels_of(array);
  return {width, height, channels, {values.begin(), values.end()}};
}

PixelsOut array_from_image(Image image) {
  const auto [owned, owner] = hand_to_python(std::move(image));
  const std::vector<std::size_t> shape{static_cast<std::size_t>(owned->height),
                                       static_cast<std::size_t>(owned->width),
                                       static_cast<std::size_t>(owned->channels)};
  return {owned->pixels.data(), owned->channels == 1 ? 2U : 3U, shape.data(), owner};
}

std::map<std::string, FloatsOut> arrays_from(NamedArrays&& arrays) {
  std::map<std::string, FloatsOut> result;
  for (auto& [name, array] : arrays) {
    const std::vector<std::size_t> shape(array.shape.begin(), array.shape.end());
    const auto [values, owner] = hand_to_python(std::move(array.values));
    result[name] = {values->data(), shape.size(), shape.data(), owner};
  }
  return result;
}

}  // namespace recto::python

NB_MODULE(_native, module) {
  recto::python::bind_models(module);
  recto::python::bind_formula(module);
  recto::python::bind_notation(module);
  recto::python::bind_padding(module);
  recto::python::bind_layout(module);
  recto::python::bind_decode(module);
  recto::python::bind_model_file(module);
}
