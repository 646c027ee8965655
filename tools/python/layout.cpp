#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "binding.h"
#include "recto/models/layout/metrics.h"
#include "recto/models/layout/prepare.h"

namespace recto::python {
namespace {

std::pair<PixelsOut, std::array<float, 4>> prepare(const PixelsIn& scan,
                                                   const std::string& preparation_json) {
  const auto settings = nlohmann::json::parse(preparation_json);
  PreparedPage page = prepare_page(image_from_array(scan), PagePreparation::read(Field(settings)));
  return {array_from_image(std::move(page.image)), page.area};
}

LayoutScores score(const std::vector<int>& truths, const std::vector<int>& predictions,
                   const std::vector<float>& confidences, int class_count) {
  std::vector<LayoutOutcome> outcomes(truths.size());
  for (std::size_t i = 0; i < truths.size(); ++i) {
    outcomes[i] = {truths[i], predictions.at(i), confidences.at(i)};
  }
  return score_layouts(outcomes, class_count);
}

}  // namespace

void bind_layout(nanobind::module_& module) {
  using nanobind::arg;
  module.def("prepare_page", &prepare, arg("scan"), arg("preparation_json"),
             "The network's input as [height, width, 3] bytes, and the part of the scan that it "
             "shows: left, top, right and bottom, from 0 to 1.");
  nanobind::class_<LayoutScores>(module, "LayoutScores")
      .def_ro("accuracy", &LayoutScores::accuracy)
      .def_ro("macro_f1", &LayoutScores::macro_f1)
      .def_ro("confident_half_accuracy", &LayoutScores::confident_half_accuracy)
      .def_ro("confusion", &LayoutScores::confusion);
  module.def("score_layouts", &score, arg("truths"), arg("predictions"), arg("confidences"),
             arg("class_count"));
}

}  // namespace recto::python
