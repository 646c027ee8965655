#pragma once

#include <optional>
#include <string>

#include "recto/adapt/head_fit.h"
#include "recto/adapt/network_fit.h"
#include "recto/api/runner.h"
#include "recto/models/layout/prepare.h"

namespace recto {

enum class FitLayers { kAuto, kHead, kAll };

// One way of fitting that was tried.
struct FitAttempt {
  bool all_layers = false;
  PagePreparation preparation;
  Fitted fitted;

  bool changes_nothing() const { return fitted.tensors.empty(); }
  const char* layers_name() const {
    return all_layers ? "all" : changes_nothing() ? "none" : "head";
  }
};

struct FitResult {
  std::optional<LayoutScores> before;  // of the model as it was, unless the classes are new
  std::vector<FitAttempt> attempts;    // in the order in which they were made
  std::size_t best = 0;                // by cross-validated accuracy
};

// Adapts a layout model to the pages of a plan. It tries the cheap ways first and stops at one
// that is right on nearly all pages. If all do worse than the model as it is, a last attempt
// changes nothing.
class LayoutFit {
 public:
  // The model must be one that a LayoutClassifier takes. The backend must outlive this object.
  LayoutFit(const ModelFile& model, FitPlan plan, FitLayers layers, const FitMachine& machine);

  const FitPlan& plan() const { return plan_; }

  // A page after one preparation.
  struct PageView {
    Image image;  // empty if only the head is fitted
    PageFeatures features;
  };
  // Makes the views of pages, which add_page() then takes for each of the plan's rows.
  Job<std::vector<PageView>> job() const;
  void add_page(std::size_t row, const std::vector<PageView>& views);

  // Once every row has its page. `announce` is called before each attempt that takes long.
  FitResult run(const std::function<void(const PagePreparation&)>& announce) const;

 private:
  // The labelled pages after one preparation.
  struct View {
    PagePreparation preparation;
    std::vector<Image> images;
    std::vector<PageFeatures> features;
  };

  PageView view_of(Context& context, const Image& scan, const PagePreparation& preparation) const;
  Fitted fit_all_layers(const LinearHead& head, const View& view) const;

  ModelFile model_;
  FitPlan plan_;
  FitLayers layers_;
  FitMachine machine_;
  ConvNext network_;
  std::vector<View> views_;  // the model's own comes first
};

// The file of `model` as the attempt changes it, with the plan's classes and a note in its card.
std::string encode_fitted_model(const ModelFile& model, const FitPlan& plan,
                                const FitAttempt& attempt);

}  // namespace recto
