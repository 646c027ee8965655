#include "recto/adapt/head.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "recto/models/layout/convnext.h"
#include "recto/tensor/math.h"

namespace recto {
namespace {

constexpr int kSteps = 400;
// Against the loss summed over the examples, with features of unit mean square length.
constexpr float kPenalty = 0.05F;

float dot(std::span<const float> a, const float* b) {
  return std::inner_product(a.begin(), a.end(), b, 0.0F);
}

void add_scaled(float* target, float scale, std::span<const float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) target[i] += scale * values[i];
}

// The examples' features, centred and scaled to unit mean square length, each followed by a 1 for
// the bias. That bounds the curvature of the mean loss by 1/2, which gives the step size.
struct Design {
  std::vector<float> mean;
  float scale = 1;
  std::vector<std::vector<float>> rows;

  explicit Design(std::span<const HeadExample> examples) : mean(examples[0].features.size()) {
    const auto count = static_cast<float>(examples.size());
    for (const HeadExample& example : examples)
      add_scaled(mean.data(), 1 / count, example.features);
    float spread = 0;
    for (const HeadExample& example : examples) {
      auto& row = rows.emplace_back(example.features.begin(), example.features.end());
      add_scaled(row.data(), -1, mean);
      spread += dot(row, row.data()) / count;
    }
    // Copies of one page have no spread but rounding, which must not be magnified.
    scale = 1 / std::sqrt(std::max({spread, dot(mean, mean.data()) / 100, 1e-6F}));
    for (std::vector<float>& row : rows) {
      for (float& value : row) value *= scale;
      row.push_back(1);
    }
  }
};

// What to add to the logits of `start`, as [classes, features + 1] weights on the design's rows.
// Found by Nesterov's accelerated gradient.
std::vector<float> fit_correction(const LinearHead& start, std::span<const HeadExample> examples,
                                  const Design& design) {
  std::vector<std::vector<float>> start_logits;
  start_logits.reserve(examples.size());
  for (const HeadExample& example : examples)
    start_logits.push_back(start.logits(example.features));

  const std::size_t classes = start.bias.values.size();
  const std::size_t width = design.rows[0].size();
  const float rate = 1 / (static_cast<float>(examples.size()) / 2 + kPenalty);
  std::vector<float> weights(classes * width);
  std::vector<float> ahead = weights;
  for (int step = 0; step < kSteps; ++step) {
    std::vector<float> next = ahead;
    add_scaled(next.data(), -rate * kPenalty, ahead);
    for (std::size_t i = 0; i < examples.size(); ++i) {
      std::vector<float> logits = start_logits[i];
      for (std::size_t k = 0; k < classes; ++k) logits[k] += dot(design.rows[i], &ahead[k * width]);
      std::vector<float> errors = math::softmax(logits);
      errors[examples[i].label] -= 1;
      for (std::size_t k = 0; k < classes; ++k) {
        add_scaled(&next[k * width], -rate * errors[k], design.rows[i]);
      }
    }
    const float momentum = static_cast<float>(step) / static_cast<float>(step + 3);
    for (std::size_t j = 0; j < next.size(); ++j)
      ahead[j] = next[j] + momentum * (next[j] - weights[j]);
    weights = std::move(next);
  }
  return weights;
}

}  // namespace

LinearHead LinearHead::zeros(int classes, int features) {
  return {{{classes, features}, std::vector<float>(static_cast<std::size_t>(classes) * features)},
          {{classes}, std::vector<float>(classes)}};
}

LinearHead LinearHead::read(const ModelFile& model) {
  const Extents& shape = model.shape(std::string(kHeadLinear) + ".weight");
  return {{shape, model.floats(std::string(kHeadLinear) + ".weight", shape)},
          {{shape[0]}, model.floats(std::string(kHeadLinear) + ".bias", {shape[0]})}};
}

NamedArrays LinearHead::tensors() const {
  return {{std::string(kHeadLinear) + ".weight", weight},
          {std::string(kHeadLinear) + ".bias", bias}};
}

std::vector<float> LinearHead::logits(std::span<const float> features) const {
  std::vector<float> result = bias.values;
  for (std::size_t k = 0; k < result.size(); ++k) {
    result[k] += dot(features, &weight.values[k * features.size()]);
  }
  return result;
}

std::vector<float> LinearHead::probabilities(std::span<const float> features) const {
  return math::softmax(logits(features));
}

LinearHead fit_head(const LinearHead& start, std::span<const HeadExample> examples) {
  const Design design(examples);
  const std::vector<float> correction = fit_correction(start, examples, design);
  const std::size_t features = design.mean.size();
  LinearHead head = start;
  for (std::size_t k = 0; k < head.bias.values.size(); ++k) {
    const std::span<const float> row(&correction[k * (features + 1)], features + 1);
    add_scaled(&head.weight.values[k * features], design.scale, row.first(features));
    head.bias.values[k] += row.back() - design.scale * dot(design.mean, row.data());
  }
  return head;
}

}  // namespace recto
