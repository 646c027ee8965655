#include "recto/adapt/cross_validation.h"

#include <algorithm>
#include <numeric>

#include "recto/models/layout/classes.h"

namespace recto {

CrossValidation::CrossValidation(const FitPlan& plan, int folds)
    : plan_(plan),
      folds_(std::min(folds, static_cast<int>(plan.classes.size()))),
      fold_of_(plan.classes.size()),
      outcomes_(plan.classes.size()) {
  std::vector<int> order(plan.classes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int page) { return plan.classes[page]; });
  for (int i = 0; i < std::ssize(order); ++i) fold_of_[order[i]] = i % folds_;
}

std::vector<int> CrossValidation::pages_outside(int fold) const {
  std::vector<int> pages;
  for (int page = 0; page < std::ssize(fold_of_); ++page) {
    if (fold_of_[page] != fold) pages.push_back(page);
  }
  return pages;
}

void CrossValidation::test(int fold, const Predictor& read) {
  const Reflections reflections = plan_.reflections();
  for (int page = 0; page < std::ssize(fold_of_); ++page) {
    if (fold_of_[page] != fold) continue;
    std::vector<float> probabilities = read(page, false);
    if (plan_.averages_with_mirror) {
      probabilities = average_with_mirror(probabilities, read(page, true), reflections);
    }
    const int best = likeliest(probabilities);
    outcomes_[page] = {plan_.classes[page], best, probabilities[best]};
  }
}

LayoutScores CrossValidation::scores() const {
  return score_layouts(outcomes_, static_cast<int>(plan_.labels.size()));
}

}  // namespace recto
