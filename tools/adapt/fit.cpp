#include "recto/adapt/fit.h"

#include <algorithm>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "recto/models/layout/views.h"

namespace recto {
namespace {

// No other way is tried once the cross-validated accuracy is above this.
constexpr double kGoodEnough = 0.95;
// With fewer pages, cross-validation cannot tell whether training all layers helps.
constexpr std::size_t kFewestPagesToTrain = 20;
// They are all held in memory.
constexpr std::size_t kMostPagesToTrain = 5000;

FitLayers feasible(FitLayers layers, std::size_t pages) {
  if (layers == FitLayers::kAll && pages > kMostPagesToTrain) {
    throw std::runtime_error("all layers can be fitted on at most " +
                             std::to_string(kMostPagesToTrain) + " pages, and the table has " +
                             std::to_string(pages));
  }
  const bool suits = pages >= kFewestPagesToTrain && pages <= kMostPagesToTrain;
  return layers == FitLayers::kAuto && !suits ? FitLayers::kHead : layers;
}

// A model's own preparation may remove just what a user's classes are about: a stain, a seal, a
// torn corner. What is plain to the eye shows in a thumbnail.
PagePreparation as_thumbnail(PagePreparation preparation) {
  preparation.method = PagePreparation::Method::kColour;
  preparation.width = 128;
  preparation.height = 160;
  return preparation;
}

LinearHead starting_head(const ModelFile& model, const FitPlan& plan) {
  LinearHead old = LinearHead::read(model);
  if (!plan.new_classes) return old;
  return LinearHead::zeros(static_cast<int>(plan.labels.size()), old.weight.shape[1]);
}

NamedArrays with_tensors(const ModelFile& model, NamedArrays replacements) {
  replacements.merge(model.all_floats());
  return replacements;
}

Storage storage_for(const ModelFile& model, const FitAttempt& attempt) {
  const auto size = [](const StoredTensor& tensor) { return element_count(tensor.shape); };
  const Storage old = std::ranges::max_element(model.tensors(), {}, size)->storage;
  // Training moves a weight by about one step of int8.
  return attempt.all_layers && old == Storage::kInt8 ? Storage::kFp16 : old;
}

}  // namespace

LayoutFit::LayoutFit(const ModelFile& model, FitPlan plan, FitLayers layers,
                     const FitMachine& machine)
    : model_(model),
      plan_(std::move(plan)),
      layers_(feasible(layers, plan_.rows.size())),
      machine_(machine),
      network_(model, machine.backend) {
  const std::size_t pages = plan_.rows.size();
  const auto add_view = [&](const PagePreparation& preparation) {
    views_.push_back({preparation, std::vector<Image>(pages), std::vector<PageFeatures>(pages)});
  };
  const auto own = PagePreparation::read(Field::header(model, "layout")["preparation"]);
  add_view(own);
  const bool may_choose = layers_ != FitLayers::kHead && pages >= kFewestPagesToTrain;
  if (plan_.new_classes && may_choose && own.method != PagePreparation::Method::kColour) {
    add_view(as_thumbnail(own));
  }
}

LayoutFit::PageView LayoutFit::view_of(Context& context, const Image& scan,
                                       const PagePreparation& preparation) const {
  Image image = prepare_page(scan, preparation).image;
  const Array input = normalise_page(image, preparation);
  const auto features_of = [&](const Array& view) {
    return network_(context, {&view, 1}).front().features;
  };
  PageView view{layers_ == FitLayers::kHead ? Image() : std::move(image),
                {features_of(input), {}, {}}};
  if (plan_.new_classes) return view;
  view.features.mirrored = features_of(mirror(input));
  view.features.flipped = features_of(flip(input));
  return view;
}

Job<std::vector<LayoutFit::PageView>> LayoutFit::job() const {
  DecodeOptions decoding = views_.front().preparation.decode_options();
  decoding.grey = views_.back().preparation.decode_options().grey;
  return {decoding, [this](Context& context, std::span<const Image> scans) {
            std::vector<std::vector<PageView>> pages(scans.size());
            for (std::size_t i = 0; i < scans.size(); ++i) {
              for (const View& view : views_)
                pages[i].push_back(view_of(context, scans[i], view.preparation));
            }
            return pages;
          }};
}

void LayoutFit::add_page(std::size_t row, const std::vector<PageView>& views) {
  for (std::size_t i = 0; i < views_.size(); ++i) {
    views_[i].images[row] = views[i].image;
    views_[i].features[row] = views[i].features;
  }
}

FitResult LayoutFit::run(const std::function<void(const PagePreparation&)>& announce) const {
  const LinearHead head = starting_head(model_, plan_);
  FitResult result;
  if (!plan_.new_classes) result.before = score_head(head, plan_, views_.front().features);

  double best = -1;
  const auto add = [&](FitAttempt attempt) {
    // The network wins a tie: its last training goes further than that of its folds.
    const double accuracy = attempt.fitted.cross_validated.accuracy;
    if (accuracy > best || (accuracy == best && attempt.all_layers)) {
      best = accuracy;
      result.best = result.attempts.size();
    }
    result.attempts.push_back(std::move(attempt));
  };
  for (const View& view : views_) {
    if (layers_ == FitLayers::kAll || best > kGoodEnough) break;
    add({false, view.preparation, fit_last_layer(head, plan_, view.features)});
  }
  // The thumbnail first, since it takes a third of the time.
  for (auto view = views_.rbegin(); view != views_.rend(); ++view) {
    if (layers_ == FitLayers::kHead || best > kGoodEnough) break;
    announce(view->preparation);
    add({true, view->preparation, fit_all_layers(head, *view)});
  }
  if (result.before && result.before->accuracy > best) {
    add({false, views_.front().preparation, {{}, *result.before, 0}});
  }
  return result;
}

Fitted LayoutFit::fit_all_layers(const LinearHead& head, const View& view) const {
  ConvNextArchitecture architecture = read_convnext_architecture(model_);
  architecture.classes = static_cast<int>(plan_.labels.size());
  const auto input = [&](int page) { return normalise_page(view.images[page], view.preparation); };
  return fit_network(architecture, with_tensors(model_, head.tensors()), plan_, input, machine_);
}

std::string encode_fitted_model(const ModelFile& model, const FitPlan& plan,
                                const FitAttempt& attempt) {
  nlohmann::json header = model.header();
  header["labels"] = plan.labels;
  header["preparation"]["method"] = attempt.preparation.method_name();
  header["preparation"]["size"] = {attempt.preparation.height, attempt.preparation.width};
  if (!plan.averages_with_mirror) header.erase(kMirrorAverageKey);
  header["card"]["fits"].push_back(
      {{"from_checksum", model.checksum()},
       {"pages", plan.rows.size()},
       {"layers", attempt.layers_name()},
       {"cross_validated_accuracy", attempt.fitted.cross_validated.accuracy}});
  return encode_model_file(header, with_tensors(model, attempt.fitted.tensors),
                           storage_for(model, attempt));
}

}  // namespace recto
