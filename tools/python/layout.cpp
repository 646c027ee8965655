#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>
#include <nlohmann/json.hpp>

#include "binding.h"
#include "recto/models/layout/classes.h"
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

std::pair<double, double> score(const std::vector<std::pair<int, int>>& answers, int classes) {
  std::vector<LayoutOutcome> outcomes;
  for (const auto& [truth, predicted] : answers) {
    if (std::min(truth, predicted) < 0 || std::max(truth, predicted) >= classes) {
      throw std::invalid_argument("a class is out of range");
    }
    outcomes.push_back({truth, predicted});
  }
  const LayoutScores scores = score_layouts(outcomes, std::max(classes, 0));
  return {scores.accuracy, scores.macro_f1};
}

}  // namespace

void bind_layout(nanobind::module_& module) {
  using nanobind::arg;
  module.def("prepare_page", &prepare, arg("scan"), arg("preparation_json"),
             "The network's input as [height, width, 3] bytes, and the part of the scan that it "
             "shows: left, top, right and bottom, from 0 to 1.");
  module.def("layout_classes", &layout_classes);
  module.def(
      "mirrored_classes",
      [](const std::vector<std::string>& labels) { return reflections_of(labels).mirrored; },
      arg("labels"), "For each class, the index of its mirror image's, if that is certain.");
  module.def("score_layouts", &score, arg("answers"), arg("classes"),
             "The accuracy and macro-F1 of pairs of a true and a predicted class.");
}

}  // namespace recto::python
