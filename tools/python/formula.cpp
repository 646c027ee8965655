#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "binding.h"
#include "recto/models/formula/hvt_architecture.h"
#include "recto/models/formula/metrics.h"
#include "recto/models/formula/prepare.h"

namespace recto::python {
namespace {

using Points = std::vector<std::pair<double, double>>;

// An image as the network takes it, and where some points of the original lie in it.
struct PreparedWithPoints {
  Image image;
  Points points;
};

}  // namespace

void bind_formula(nanobind::module_& module) {
  nanobind::class_<PreparedWithPoints>(module, "PreparedFormula")
      .def_prop_ro(
          "image", [](const PreparedWithPoints& self) { return array_from_image(self.image); },
          nanobind::rv_policy::reference)
      .def_ro("points", &PreparedWithPoints::points);
  module.def(
      "prepare_formula",
      [](const PixelsIn& image, double glyph_height,
         Points points) -> std::optional<PreparedWithPoints> {
        const std::optional<FoundFormula> found = find_formula(image_from_array(image));
        if (!found) return std::nullopt;
        PreparedFormula prepared = found->scaled_to(glyph_height);
        for (auto& [x, y] : points) {
          const Point moved = found->locate({x, y}, prepared);
          x = moved.x;
          y = moved.y;
        }
        return PreparedWithPoints{std::move(prepared.image), std::move(points)};
      },
      nanobind::arg("image"), nanobind::arg("glyph_height"), nanobind::arg("points") = Points());

  module.def(
      "paper_hvt", [] { return describe(paper_hvt()).dump(); }, "Its architecture, in JSON.");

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
