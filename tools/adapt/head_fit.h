#pragma once

#include <span>

#include "recto/adapt/cross_validation.h"
#include "recto/adapt/head.h"

namespace recto {

// A page as the network's last layer sees it. Views that the plan has no use for may be empty.
struct PageFeatures {
  std::vector<float> upright;
  std::vector<float> mirrored;  // left to right
  std::vector<float> flipped;   // top to bottom
};

// In both, `pages` are the features of the plan's rows.

LayoutScores score_head(const LinearHead& head, const FitPlan& plan,
                        std::span<const PageFeatures> pages);

// Refits the last layer. A reflected page is learnt from as well where its class is certain.
Fitted fit_last_layer(const LinearHead& start, const FitPlan& plan,
                      std::span<const PageFeatures> pages);

}  // namespace recto
