#include "recto/models/layout/classifier.h"

#include <array>
#include <stdexcept>

#include "recto/models/layout/classes.h"
#include "recto/models/layout/convnext.h"
#include "recto/models/layout/prepare.h"
#include "recto/models/layout/views.h"

namespace recto {
namespace {

// The network's maps grow with a raw image, so its size is bounded.
constexpr std::int64_t kMostRawPixels = std::int64_t{4096} * 4096;

}  // namespace

struct LayoutClassifier::Model {
  ConvNext network;
  ModelClasses classes;
  PagePreparation preparation;
  Reflections reflections;

  Model(const Backend& backend, const ModelFile& file)
      : network(file, backend),
        classes(ModelClasses::read(Field::header(file, "layout"))),
        preparation(PagePreparation::read(Field::header(file, "layout")["preparation"])),
        reflections(reflections_of(classes.labels)) {}

  Array input(const Image& page, bool raw) const {
    if (!raw) return normalise_page(prepare_page(page, preparation).image, preparation);
    if (std::int64_t{page.width} * page.height > kMostRawPixels) {
      throw std::runtime_error("a raw page may have at most 4096 x 4096 pixels");
    }
    return normalise_page(to_rgb(page), preparation);
  }
};

LayoutClassifier::LayoutClassifier(const Backend& backend, const ModelFile& file)
    : model_(std::make_unique<const Model>(backend, file)) {}

LayoutClassifier::~LayoutClassifier() = default;

const std::vector<std::string>& LayoutClassifier::labels() const {
  return model_->classes.labels;
}

DecodeOptions LayoutClassifier::decode_options(const Options& options) const {
  return options.raw ? DecodeOptions{} : model_->preparation.decode_options();
}

std::vector<LayoutResult> LayoutClassifier::read(Context& context, std::span<const Image> pages,
                                                 const Options& options) const {
  std::vector<Array> inputs;
  for (const Image& page : pages) inputs.push_back(model_->input(page, options.raw));
  const std::vector<ConvNextOutput> upright = model_->network(context, inputs);
  std::vector<ConvNextOutput> mirrored;
  if (model_->classes.averages_with_mirror && !options.raw) {
    for (Array& input : inputs) input = mirror(std::move(input));
    mirrored = model_->network(context, inputs);
  }

  std::vector<LayoutResult> results;
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const std::vector<float> probabilities =
        mirrored.empty() ? upright[i].probabilities
                         : average_with_mirror(upright[i].probabilities, mirrored[i].probabilities,
                                               model_->reflections);
    const int best = likeliest(probabilities);
    results.push_back({labels()[best], probabilities[best], probabilities});
  }
  return results;
}

Object LayoutClassifier::describe(const Result& result) const {
  Object probabilities;
  for (std::size_t i = 0; i < labels().size(); ++i) {
    probabilities.push_back(
        {labels()[i], result.probabilities.empty() ? 0 : result.probabilities[i]});
  }
  return {
      {"label", result.label}, {"confidence", result.confidence}, {"probabilities", probabilities}};
}

Trace LayoutClassifier::trace(Context& context, const Image& page, const Options& options,
                              int steps) const {
  if (steps != 0) throw std::invalid_argument("--steps is for formula models");
  const std::array input{model_->input(page, options.raw)};
  constexpr auto kNames = std::to_array<std::string_view>({"features", "logits"});
  const Activations pass = context.watch(kNames, [&] { model_->network(context, input); }).front();
  Trace trace{{{"input", input.front()}}};
  for (const auto& [name, arrays] : pass) {
    trace.arrays[std::string(name)] = {{arrays.front().shape.back()}, arrays.front().values};
  }
  return trace;
}

}  // namespace recto
