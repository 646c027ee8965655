#include "recto/models/formula/padding.h"

#include <nanobind/stl/string.h>
#include <nlohmann/json.hpp>

#include "binding.h"

namespace recto::python {

void bind_padding(nanobind::module_& module) {
  module.def(
      "pad_formula",
      [](const PixelsIn& image, const std::string& preparation_json) {
        const auto settings = nlohmann::json::parse(preparation_json);
        return array_from_image(PadPreparation::read(Field(settings))(image_from_array(image)));
      },
      nanobind::arg("image"), nanobind::arg("preparation_json"),
      "The input of a formula model whose preparation is doc2tex's.");
}

}  // namespace recto::python
