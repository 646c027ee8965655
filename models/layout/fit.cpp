#include "recto/models/layout/fit.h"

#include <algorithm>
#include <numeric>

#include <nlohmann/json.hpp>

#include "recto/models/layout/classes.h"

namespace recto {
namespace {

constexpr int kFolds = 5;
constexpr int kNoFold = -1;
constexpr const char* kWeight = "head.fc.weight";
constexpr const char* kBias = "head.fc.bias";

LinearHead starting_head(const ModelFile& model, const FitPlan& plan) {
  const int classes = static_cast<int>(plan.labels.size());
  LinearHead head = LinearHead::zeros(classes, model.shape(kWeight).at(1));
  if (plan.new_classes) return head;
  head.weight.values = model.floats(kWeight, head.weight.shape);
  head.bias.values = model.floats(kBias, head.bias.shape);
  return head;
}

// Deals the pages of each class around the folds, so that every fold is like the whole.
std::vector<int> deal_folds(const std::vector<int>& classes, int folds) {
  std::vector<int> order(classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int page) { return classes[page]; });
  std::vector<int> fold_of(classes.size());
  for (std::size_t i = 0; i < order.size(); ++i) fold_of[order[i]] = static_cast<int>(i % folds);
  return fold_of;
}

class Fitting {
 public:
  Fitting(const ModelFile& model, const FitPlan& plan, std::span<const PageFeatures> pages)
      : plan_(plan),
        pages_(pages),
        start_(starting_head(model, plan)),
        reflections_(reflections_of(plan.labels)),
        averages_with_mirror_(!plan.new_classes && model.header().value(kMirrorAverageKey, false)),
        folds_(std::min(kFolds, static_cast<int>(pages.size()))),
        fold_of_(deal_folds(plan.classes, folds_)) {}

  FitResult run() const {
    std::vector<LinearHead> heads;
    heads.reserve(folds_);
    for (int fold = 0; fold < folds_; ++fold) heads.push_back(fit_without(fold));
    FitResult result{fit_without(kNoFold), std::nullopt, score(heads), folds_};
    if (!plan_.new_classes) result.before = score(std::vector(folds_, start_));
    return result;
  }

 private:
  LinearHead fit_without(int fold) const {
    std::vector<HeadExample> examples;
    for (std::size_t i = 0; i < pages_.size(); ++i) {
      if (fold_of_[i] == fold) continue;
      const int label = plan_.classes[i];
      examples.push_back({pages_[i].upright, label});
      if (plan_.new_classes) continue;
      if (const auto seen = reflections_.mirrored[label])
        examples.push_back({pages_[i].mirrored, *seen});
      if (const auto seen = reflections_.flipped[label])
        examples.push_back({pages_[i].flipped, *seen});
    }
    return fit_head(start_, examples);
  }

  // Each page goes to the head of its fold.
  LayoutScores score(const std::vector<LinearHead>& heads) const {
    std::vector<LayoutOutcome> outcomes;
    for (std::size_t i = 0; i < pages_.size(); ++i) {
      const LinearHead& head = heads[fold_of_[i]];
      std::vector<float> probabilities = head.probabilities(pages_[i].upright);
      if (averages_with_mirror_) {
        probabilities = average_with_mirror(probabilities, head.probabilities(pages_[i].mirrored),
                                            reflections_);
      }
      const int best = likeliest(probabilities);
      outcomes.push_back({plan_.classes[i], best, probabilities[best]});
    }
    return score_layouts(outcomes, static_cast<int>(plan_.labels.size()));
  }

  const FitPlan& plan_;
  std::span<const PageFeatures> pages_;
  LinearHead start_;
  Reflections reflections_;
  bool averages_with_mirror_;
  int folds_;
  std::vector<int> fold_of_;
};

Storage storage_of(const ModelFile& model) {
  const auto size = [](const StoredTensor& tensor) { return element_count(tensor.shape); };
  return std::ranges::max_element(model.tensors(), {}, size)->storage;
}

}  // namespace

FitResult fit_layout(const ModelFile& model, const FitPlan& plan,
                     std::span<const PageFeatures> pages) {
  return Fitting(model, plan, pages).run();
}

void write_fitted_model(const std::filesystem::path& path, const ModelFile& model,
                        const FitPlan& plan, const FitResult& result) {
  nlohmann::json header = model.header();
  header["labels"] = plan.labels;
  if (plan.new_classes) header.erase(kMirrorAverageKey);
  header["card"]["fits"].push_back({{"from_checksum", model.checksum()},
                                    {"pages", plan.rows.size()},
                                    {"cross_validated_accuracy", result.cross_validated.accuracy}});
  NamedArrays tensors = model.all_floats();
  tensors[kWeight] = result.head.weight;
  tensors[kBias] = result.head.bias;
  write_model_file(path, header, tensors, storage_of(model));
}

}  // namespace recto
