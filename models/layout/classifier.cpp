#include "recto/models/layout/classifier.h"

#include <algorithm>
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
// More prepared pages at once would take memory, and share no more work.
constexpr std::size_t kMostPages = 16;

}  // namespace

struct LayoutClassifier::Impl {
  ConvNext network;
  ModelClasses classes;
  PagePreparation preparation;
  Reflections reflections;

  Impl(const Backend& backend, const ModelFile& file)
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
    : impl_(std::make_unique<const Impl>(backend, file)) {}

LayoutClassifier::~LayoutClassifier() = default;

const std::vector<std::string>& LayoutClassifier::labels() const {
  return impl_->classes.labels;
}

DecodeOptions LayoutClassifier::decode_options(const Options& options) const {
  return options.raw ? DecodeOptions{} : impl_->preparation.decode_options();
}

std::vector<LayoutResult> LayoutClassifier::read(Context& context, std::span<const Image> pages,
                                                 const Options& options) const {
  if (const std::size_t most = options.raw ? 1 : kMostPages; pages.size() > most) {
    std::vector<LayoutResult> results = read(context, pages.first(pages.size() / 2), options);
    std::ranges::move(read(context, pages.subspan(results.size()), options),
                      std::back_inserter(results));
    return results;
  }
  std::vector<Array> inputs;
  for (const Image& page : pages) inputs.push_back(impl_->input(page, options.raw));
  const std::vector<ConvNextOutput> upright = impl_->network(context, inputs);
  std::vector<ConvNextOutput> mirrored;
  if (impl_->classes.averages_with_mirror && !options.raw) {
    for (Array& input : inputs) input = mirror(std::move(input));
    mirrored = impl_->network(context, inputs);
  }

  std::vector<LayoutResult> results;
  for (std::size_t i = 0; i < pages.size(); ++i) {
    const std::vector<float> probabilities =
        mirrored.empty() ? upright[i].probabilities
                         : average_with_mirror(upright[i].probabilities, mirrored[i].probabilities,
                                               impl_->reflections);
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
  const std::array input{impl_->input(page, options.raw)};
  constexpr auto kNames = std::to_array<std::string_view>({"features", "logits"});
  const Activations pass = context.watch(kNames, [&] { impl_->network(context, input); }).front();
  Trace trace{{{"input", input.front()}}};
  for (const auto& [name, arrays] : pass) {
    trace.arrays[std::string(name)] = {{arrays.front().shape.back()}, arrays.front().values};
  }
  return trace;
}

}  // namespace recto
