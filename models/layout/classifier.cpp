#include "recto/models/layout/classifier.h"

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

DecodeOptions LayoutClassifier::decode_options(bool raw) const {
  return raw ? DecodeOptions{} : model_->preparation.decode_options();
}

LayoutResult LayoutClassifier::classify(Context& context, const Image& page, bool raw) const {
  Array input = model_->input(page, raw);
  std::vector<float> probabilities = model_->network(context, input).probabilities.values;
  if (model_->classes.averages_with_mirror && !raw) {
    const ConvNextOutput mirrored = model_->network(context, mirror(std::move(input)));
    probabilities =
        average_with_mirror(probabilities, mirrored.probabilities.values, model_->reflections);
  }
  const int best = likeliest(probabilities);
  return {model_->classes.labels[best], probabilities[best], probabilities};
}

NamedArrays LayoutClassifier::trace(Context& context, const Image& page, bool raw) const {
  const Array input = model_->input(page, raw);
  const ConvNextOutput output = model_->network(context, input);
  return {{"input", input}, {"features", output.features}, {"logits", output.logits}};
}

}  // namespace recto
