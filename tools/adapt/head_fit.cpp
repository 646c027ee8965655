#include "recto/adapt/head_fit.h"

namespace recto {
namespace {

constexpr int kFolds = 5;

CrossValidation::Predictor predictor(const LinearHead& head, std::span<const PageFeatures> pages) {
  return [&head, pages](int page, bool mirrored) {
    return head.probabilities(mirrored ? pages[page].mirrored : pages[page].upright);
  };
}

}  // namespace

LayoutScores score_head(const LinearHead& head, const FitPlan& plan,
                        std::span<const PageFeatures> pages) {
  CrossValidation whole(plan, 1);
  whole.test(0, predictor(head, pages));
  return whole.scores();
}

Fitted fit_last_layer(const LinearHead& start, const FitPlan& plan,
                      std::span<const PageFeatures> pages) {
  CrossValidation validation(plan, kFolds);
  const Reflections reflections = plan.reflections();
  const auto fit_without = [&](int fold) {
    std::vector<HeadExample> examples;
    for (const int page : validation.pages_outside(fold)) {
      const int label = plan.classes[page];
      examples.push_back({pages[page].upright, label});
      if (const auto seen = reflections.mirrored[label]) {
        examples.push_back({pages[page].mirrored, *seen});
      }
      if (const auto seen = reflections.flipped[label]) {
        examples.push_back({pages[page].flipped, *seen});
      }
    }
    return fit_head(start, examples);
  };
  for (int fold = 0; fold < validation.folds(); ++fold) {
    validation.test(fold, predictor(fit_without(fold), pages));
  }
  return {fit_without(CrossValidation::kNoFold).tensors(), validation.scores(), validation.folds()};
}

}  // namespace recto
