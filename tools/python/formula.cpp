#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include "binding.h"
#include "recto/models/formula/prepare.h"

namespace recto::python {

void bind_formula(nanobind::module_& module) {
  nanobind::class_<PreparedFormula>(module, "PreparedFormula")
      .def_prop_ro(
          "image", [](const PreparedFormula& self) { return array_from_image(self.image); },
          nanobind::rv_policy::reference)
      .def_prop_ro(
          "scale",
          [](const PreparedFormula& self) { return std::pair(self.scale_x, self.scale_y); })
      .def_prop_ro("shift", [](const PreparedFormula& self) {
        return std::pair(self.shift_x, self.shift_y);
      });
  module.def("prepare_formula", [](const PixelsIn& image, double glyph_height) {
    return prepare_formula(image_from_array(image), glyph_height);
  });
}

}  // namespace recto::python
