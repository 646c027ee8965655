#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "binding.h"
#include "recto/models/formula/metrics.h"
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

  nanobind::class_<FormulaScores>(module, "FormulaScores")
      .def_ro("bleu", &FormulaScores::bleu)
      .def_ro("edit_similarity", &FormulaScores::edit_similarity);
  using Formulas = std::vector<std::vector<std::string>>;
  module.def("score_formulas", [](const Formulas& labels, const Formulas& results) {
    std::vector<FormulaOutcome> outcomes;
    for (std::size_t i = 0; i < labels.size(); ++i) outcomes.push_back({labels[i], results.at(i)});
    return score_formulas(outcomes);
  });
}

}  // namespace recto::python
