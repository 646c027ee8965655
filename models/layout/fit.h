#pragma once

#include <filesystem>
#include <optional>
#include <span>

#include "recto/models/layout/classifier.h"
#include "recto/models/layout/fit_plan.h"
#include "recto/models/layout/head.h"
#include "recto/models/layout/metrics.h"

namespace recto {

struct FitResult {
  LinearHead head;                     // fitted on all the pages
  std::optional<LayoutScores> before;  // of the model as it was, unless the classes are new
  LayoutScores cross_validated;        // each page scored by a head fitted without it
  int folds = 0;
};

// Refits a model's last layer. `pages` are its features for the plan's rows. A reflected page is
// learnt from as well where its class is certain.
FitResult fit_layout(const ModelFile& model, const FitPlan& plan,
                     std::span<const PageFeatures> pages);

// Writes `model` with the fitted head and classes, and a note of the fit in its card.
void write_fitted_model(const std::filesystem::path& path, const ModelFile& model,
                        const FitPlan& plan, const FitResult& result);

}  // namespace recto
