#include "recto/models/layout/classifier.h"

#include <algorithm>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "recto/models/layout/classes.h"
#include "recto/models/layout/convnext.h"
#include "recto/models/layout/prepare.h"

namespace recto {
namespace {

// The network's maps grow with a raw image, so its size is bounded.
constexpr std::int64_t kMostRawPixels = std::int64_t{4096} * 4096;

// Reverses an input [height, width, 3] from left to right.
Array mirror(Array input) {
  const std::ptrdiff_t row_size = std::ptrdiff_t{3} * input.shape[1];
  for (auto row = input.values.begin(); row != input.values.end(); row += row_size) {
    for (auto left = row, right = row + row_size - 3; left < right; left += 3, right -= 3) {
      std::swap_ranges(left, left + 3, right);
    }
  }
  return input;
}

// Reverses an input from top to bottom.
Array flip(Array input) {
  const std::ptrdiff_t row_size = std::ptrdiff_t{3} * input.shape[1];
  auto bottom = input.values.end() - row_size;
  for (auto top = input.values.begin(); top < bottom; top += row_size, bottom -= row_size) {
    std::swap_ranges(top, top + row_size, bottom);
  }
  return input;
}

}  // namespace

struct LayoutClassifier::Model {
  ConvNext network;
  std::vector<std::string> labels;
  PagePreparation preparation;
  Reflections reflections;
  bool averages_with_mirror;

  Model(const Backend& backend, const ModelFile& file)
      : network(file, backend),
        labels(file.header().at("labels")),
        preparation(PagePreparation::read(Field::header(file, "layout")["preparation"])),
        reflections(reflections_of(labels)),
        averages_with_mirror(file.header().value(kMirrorAverageKey, false)) {
    if (averages_with_mirror &&
        std::ranges::count(reflections.mirrored, std::optional<int>{}) > 0) {
      throw std::runtime_error(
          "the model asks for \"average_with_mirror\", but its classes have no mirror images");
    }
  }

  Array input(const Image& page, bool raw) const {
    if (!raw) return normalise_page(prepare_page(page, preparation).image, preparation);
    if (std::int64_t{page.width} * page.height > kMostRawPixels) {
      throw std::runtime_error("a raw page may have at most 4096 x 4096 pixels");
    }
    return normalise_page(to_rgb(page), preparation);
  }
};

LayoutClassifier::LayoutClassifier(const Backend& backend, const ModelFile& file) try
    : model_(std::make_unique<const Model>(backend, file)) {
} catch (const nlohmann::json::exception& error) {
  throw std::runtime_error(std::string("the layout model's header is not valid: ") + error.what());
}

LayoutClassifier::~LayoutClassifier() = default;

const std::vector<std::string>& LayoutClassifier::labels() const {
  return model_->labels;
}

DecodeOptions LayoutClassifier::decode_options(bool raw) const {
  if (raw) return {};
  // Halving may leave a quarter of this, which is still the working size.
  const std::int64_t side =
      std::max({kPageWorkingSide, model_->preparation.width, model_->preparation.height});
  return {.grey = true, .max_pixels = 4 * side * side};
}

LayoutResult LayoutClassifier::classify(Context& context, const Image& page, bool raw) const {
  Array input = model_->input(page, raw);
  std::vector<float> probabilities = model_->network(context, input).probabilities.values;
  if (model_->averages_with_mirror && !raw) {
    const ConvNextOutput mirrored = model_->network(context, mirror(std::move(input)));
    probabilities =
        average_with_mirror(probabilities, mirrored.probabilities.values, model_->reflections);
  }
  const int best = likeliest(probabilities);
  return {model_->labels[best], probabilities[best], probabilities};
}

NamedArrays LayoutClassifier::trace(Context& context, const Image& page, bool raw) const {
  const Array input = model_->input(page, raw);
  const ConvNextOutput output = model_->network(context, input);
  return {{"input", input}, {"features", output.features}, {"logits", output.logits}};
}

PageFeatures LayoutClassifier::features(Context& context, const Image& page) const {
  const auto of = [&](const Array& view) { return model_->network(context, view).features.values; };
  const Array input = model_->input(page, false);
  return {of(input), of(mirror(input)), of(flip(input))};
}

}  // namespace recto
