#pragma once

#include <functional>
#include <vector>

#include "recto/adapt/fit_plan.h"
#include "recto/io/array.h"
#include "recto/models/layout/metrics.h"

namespace recto {

// Deals a plan's pages into folds that are each like the whole, and collects the answers.
class CrossValidation {
 public:
  // The probabilities for a page of the plan, or for its mirror image.
  using Predictor = std::function<std::vector<float>(int page, bool mirrored)>;

  static constexpr int kNoFold = -1;

  // There are no more folds than pages. The plan must outlive this object.
  CrossValidation(const FitPlan& plan, int folds);

  int folds() const { return folds_; }
  std::vector<int> pages_outside(int fold) const;

  // Reads the pages of a fold as the fitted model's classifier would.
  void test(int fold, const Predictor& read);
  // Once every fold is tested.
  LayoutScores scores() const;

 private:
  const FitPlan& plan_;
  int folds_;
  std::vector<int> fold_of_;
  std::vector<LayoutOutcome> outcomes_;
};

// What one way of fitting comes to.
struct Fitted {
  NamedArrays tensors;           // that replace the model's, learnt from all the pages
  LayoutScores cross_validated;  // each page scored by a fit without it
  int folds = 0;
};

}  // namespace recto
