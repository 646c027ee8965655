#include "recto/adapt/network_fit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>

#include "recto/adapt/learner.h"
#include "recto/models/layout/views.h"

namespace recto {
namespace {

constexpr int kFolds = 3;
constexpr int kBatch = 4;
constexpr int kWarmUpSteps = 5;
constexpr float kRate = 2.5e-4F;
constexpr float kNewHeadRate = 2e-3F;
constexpr int kSidePerShift = 28;

// Five passes over 40 pages, and fewer over more, down to one.
int step_count(int pages) {
  return std::max(static_cast<int>(8 * std::sqrt(pages)), pages / kBatch);
}

// Draws examples in an order that is the same on every system, as std::shuffle's is not.
class Examples {
 public:
  Examples(const FitPlan& plan, std::vector<int> pages, const std::function<Array(int)>& input)
      : plan_(plan), reflections_(plan.reflections()), pages_(std::move(pages)), input_(input) {}

  std::pair<Array, int> next() {
    if (unseen_ == 0) unseen_ = static_cast<int>(pages_.size());
    std::swap(pages_[below(unseen_)], pages_[unseen_ - 1]);
    const int page = pages_[--unseen_];
    Array view = input_(page);
    int label = plan_.classes[page];
    if (const auto seen = reflections_.mirrored[label]; seen && below(2) == 0) {
      view = mirror(std::move(view));
      label = *seen;
    }
    if (const auto seen = reflections_.flipped[label]; seen && below(2) == 0) {
      view = flip(std::move(view));
      label = *seen;
    }
    const int reach = view.shape[1] / kSidePerShift;
    const int down = below(2 * reach + 1) - reach;
    const int right = below(2 * reach + 1) - reach;
    return {shift(view, down, right), label};
  }

 private:
  int below(int limit) { return static_cast<int>(chance_() % limit); }

  const FitPlan& plan_;
  Reflections reflections_;
  std::vector<int> pages_;  // those not yet seen in this pass come first
  const std::function<Array(int)>& input_;
  int unseen_ = 0;
  std::mt19937 chance_{static_cast<std::uint32_t>(pages_.size())};
};

void train(ConvNextLearner& learner, Examples examples, const FitPlan& plan) {
  const int steps = step_count(static_cast<int>(plan.classes.size()));
  for (int step = 0; step < steps; ++step) {
    for (int drawn = 0; drawn < kBatch; ++drawn) {
      const auto [input, label] = examples.next();
      learner.learn(input, label);
    }
    const float pace =
        std::min({static_cast<float>(step + 1) / kWarmUpSteps, 1.0F,
                  static_cast<float>(2 * (steps - step)) / static_cast<float>(steps)});
    learner.step(pace * kRate, pace * (plan.new_classes ? kNewHeadRate : kRate));
  }
}

// Makes `mean`, which is of `count` networks, the mean of those and one more.
void add_to_mean(NamedArrays& mean, int count, const NamedArrays& tensors) {
  const float share = 1 / static_cast<float>(count + 1);
  for (auto& [name, array] : mean) {
    std::ranges::transform(array.values, tensors.at(name).values, array.values.begin(),
                           [&](float old, float value) { return old + share * (value - old); });
  }
}

}  // namespace

Fitted fit_network(const ConvNextArchitecture& architecture, const NamedArrays& start,
                   const FitPlan& plan, const std::function<Array(int page)>& input,
                   const FitMachine& machine) {
  CrossValidation validation(plan, kFolds);
  const auto train_without = [&](int fold, const NamedArrays& from) {
    ConvNextLearner learner(architecture, from, machine.isa, machine.threads);
    train(learner, {plan, validation.pages_outside(fold), input}, plan);
    return learner.tensors();
  };
  Context context(machine.backend, machine.threads);
  NamedArrays mean = start;
  for (int fold = 0; fold < validation.folds(); ++fold) {
    const NamedArrays tensors = train_without(fold, start);
    const ConvNext network(
        architecture,
        [&](const std::string& name, const Extents&) { return tensors.at(name).values; },
        machine.backend);
    validation.test(fold, [&](int page, bool mirrored) {
      const std::array view{mirrored ? mirror(input(page)) : input(page)};
      return network(context, view).front().probabilities;
    });
    add_to_mean(mean, fold, tensors);
  }
  // The folds' networks lie close together, so their mean is a network too, and a better start.
  return {train_without(CrossValidation::kNoFold, mean), validation.scores(), validation.folds()};
}

}  // namespace recto
