#include "recto/models/layout/learner.h"

#include <cmath>
#include <numeric>

#include "recto/tensor/split.h"

namespace recto {
namespace {

constexpr float kLabelSmoothing = 0.02F;  // as in the trainer
// Short memories, since a run has few steps.
constexpr float kMeanRenewal = 0.2F;
constexpr float kSquareRenewal = 0.02F;
constexpr float kAdamEpsilon = 1e-8F;
// Of a step's gradients, so that a few surprising pages do not drown the rest.
constexpr float kLongestGradient = 4;

using backprop::chain;

std::unique_ptr<backprop::Layer> block(backprop::Workshop& make, const std::string& name) {
  return make.residual(
      chain(make.depthwise(name + "conv_dw"), make.norm(name + "norm"),
            make.dense(name + "mlp.fc1"), make.gelu(), make.dense(name + "mlp.fc2")),
      name + "gamma");
}

std::unique_ptr<backprop::Layer> convnext(backprop::Workshop& make,
                                          const std::vector<int>& depths) {
  backprop::Layers layers;
  for (std::size_t stage = 0; stage < depths.size(); ++stage) {
    const std::string name = "stages." + std::to_string(stage) + ".";
    layers.push_back(stage == 0 ? chain(make.patch_convolution("stem.0"), make.norm("stem.1"))
                                : chain(make.norm(name + "downsample.0"),
                                        make.patch_convolution(name + "downsample.1")));
    for (int index = 0; index < depths[stage]; ++index) {
      layers.push_back(block(make, name + "blocks." + std::to_string(index) + "."));
    }
  }
  layers.push_back(chain(make.mean(), make.norm("head.norm"), make.dense("head.fc")));
  return chain(std::move(layers));
}

float length_of(const NamedArrays& arrays) {
  float squares = 0;
  for (const auto& [name, array] : arrays) {
    const std::vector<float>& values = array.values;
    squares += std::inner_product(values.begin(), values.end(), values.begin(), 0.0F);
  }
  return std::sqrt(squares);
}

}  // namespace

ConvNextLearner::ConvNextLearner(const ConvNextArchitecture& architecture, NamedArrays tensors,
                                 Isa isa, int threads)
    : tensors_(std::move(tensors)),
      workshop_(tensors_, isa, threads),
      network_(convnext(workshop_, architecture.depths)),
      means_(workshop_.gradients()),
      squares_(workshop_.gradients()) {}

std::vector<float> ConvNextLearner::learn(const Array& input, int label) {
  Context& context = workshop_.context();
  std::vector<float> probabilities;
  context.team().stand_by([&] {
    const Temporary page = context.upload({input.shape[0], input.shape[1], 3}, input.values);
    const Temporary errors = softmax(context, network_->forward(page));
    probabilities = context.download(errors, {errors.channels}).values;
    for (float& error : std::span(errors.data, errors.size())) {
      error -= kLabelSmoothing / static_cast<float>(errors.channels);
    }
    errors.data[label] -= 1 - kLabelSmoothing;
    network_->backward(errors);
  });
  return probabilities;
}

void ConvNextLearner::step(float rate, float head_rate) {
  const float shortening =
      kLongestGradient / std::max(kLongestGradient, length_of(workshop_.gradients()));
  mean_weight_ += kMeanRenewal * (1 - mean_weight_);
  square_weight_ += kSquareRenewal * (1 - square_weight_);
  const float correction = std::sqrt(square_weight_) / mean_weight_;
  Team& team = workshop_.context().team();
  team.stand_by([&] {
    for (auto& [name, sums] : workshop_.gradients()) {
      const float stride = correction * (name.starts_with("head.") ? head_rate : rate);
      const std::span<float> gradients = sums.values;
      float* weights = tensors_.at(name).values.data();
      float* means = means_.at(name).values.data();
      float* squares = squares_.at(name).values.data();
      for_each_range(team, static_cast<int>(gradients.size()), gradients.size(), [=](Range range) {
        for (int i = range.begin; i < range.end; ++i) {
          const float gradient = shortening * std::exchange(gradients[i], 0);
          means[i] += kMeanRenewal * (gradient - means[i]);
          squares[i] += kSquareRenewal * (gradient * gradient - squares[i]);
          weights[i] -= stride * means[i] / (std::sqrt(squares[i]) + kAdamEpsilon);
        }
      });
    }
  });
  network_->reload();
}

}  // namespace recto
