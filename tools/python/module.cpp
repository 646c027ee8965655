#include <stdexcept>

#include "binding.h"

namespace recto::python {

Image image_from_array(const PixelsIn& array) {
  const bool has_channels = array.ndim() == 3 && array.shape(2) <= 4;
  if ((array.ndim() != 2 && !has_channels) || array.size() == 0) {
    throw std::invalid_argument("an image is [height, width] or [height, width, 1 to 4 channels]");
  }
  return {static_cast<int>(array.shape(1)),
          static_cast<int>(array.shape(0)),
          has_channels ? static_cast<int>(array.shape(2)) : 1,
          {array.data(), array.data() + array.size()}};
}

PixelsOut array_from_image(Image image) {
  auto* owned = new Image(std::move(image));
  const nanobind::capsule owner(owned, [](void* p) noexcept { delete static_cast<Image*>(p); });
  const std::vector<std::size_t> shape{static_cast<std::size_t>(owned->height),
                                       static_cast<std::size_t>(owned->width),
                                       static_cast<std::size_t>(owned->channels)};
  return {owned->pixels.data(), owned->channels == 1 ? 2U : 3U, shape.data(), owner};
}

}  // namespace recto::python

NB_MODULE(_native, module) {
  recto::python::bind_formula(module);
  recto::python::bind_layout(module);
  recto::python::bind_decode(module);
  recto::python::bind_model_file(module);
}
