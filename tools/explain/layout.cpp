#include <algorithm>
#include <array>

#include "recto/explain/evidence.h"
#include "recto/explain/page.h"
#include "recto/explain/pictures.h"
#include "recto/explain/ranking.h"
#include "recto/models/layout/prepare.h"

namespace recto::explain {
namespace {

constexpr int kInputPixels = 1 << 18;
constexpr int kClassesShown = 12;

Json class_json(int label, const LayoutResult& result, const Activations& pass,
                const ModelFile& file) {
  const Evidence evidence = evidence_for(label, pass.at("map").back(), file);
  Json shown{{"index", label},
             {"label", file.header().at("labels").at(label)},
             {"probability", rounded(result.probabilities[label])},
             {"constant", rounded(evidence.constant)}};
  for (const float share : evidence.by_place) shown["evidence"].push_back(rounded(share));
  return shown;
}

}  // namespace

std::string layout_page(const Subject& subject, const LayoutClassifier& classifier,
                        Context& context, const LayoutOptions& options) {
  const bool raw = options.raw;
  LayoutResult result;
  constexpr auto kNames = std::to_array<std::string_view>({"input", "map"});
  const std::vector<Activations> passes =
      context.watch(kNames, [&] { result = read_one(classifier, context, subject.image, raw); });
  const Activations& upright = passes.front();
  const Array& input = upright.at("input").front();

  const auto own = PagePreparation::read(Field::header(subject.file, "layout")["preparation"]);
  const PagePreparation papers{.method = PagePreparation::Method::kOtsu};
  Json data{{"raw", raw},
            {"passes", passes.size()},
            {"area", raw ? PreparedPage().area : prepare_page(subject.image, own).area},
            {"binary", picture_json(to_grey(prepare_page(subject.image, papers).image))},
            {"size", input.shape},
            {"maps", maps_json(upright.at("map"))}};
  for (int channel = 0; channel < input.shape[2]; ++channel) {
    data["input"].push_back(picture_json(channel_picture(input, channel, kInputPixels)));
  }
  for (const int label : greatest(result.probabilities, kClassesShown)) {
    data["classes"].push_back(class_json(label, result, upright, subject.file));
  }
  return assemble_page("layout", {"layout.js"}, subject, std::move(data));
}

}  // namespace recto::explain
