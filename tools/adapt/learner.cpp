#include "recto/adapt/learner.h"

#include <cmath>
#include <numeric>

#include "recto/tensor/split.h"

namespace recto {
namespace {

constexpr float kLabelSmoothing = 0.02F;  // as in the trainer
// Short memories, since a run has few steps.
constexpr float kOneMinusBeta1 = 0.2F;
constexpr float kOneMinusBeta2 = 0.02F;
constexpr float kAdamEpsilon = 1e-8F;
// Of a step's gradients, so that a few surprising pages do not drown the rest.
constexpr float kMaxGradientNorm = 4;

using backprop::chain;

std::unique_ptr<backprop::Layer> trainable(backprop::LayerFactory& make,
                                           const ConvNextLayer& layer) {
  if (layer.type == ConvNextLayer::Type::kPatches) return make.patch_convolution(layer.name);
  if (layer.type == ConvNextLayer::Type::kNorm) return make.norm(layer.name);
  const std::string block = layer.name + ".";
  const auto [depthwise, norm, expand, contract, scale] = kConvNextBlock;
  return make.residual(chain(make.depthwise(block + depthwise), make.norm(block + norm),
                             make.dense(block + expand), make.gelu(), make.dense(block + contract)),
                       block + scale);
}

std::unique_ptr<backprop::Layer> convnext(backprop::LayerFactory& make,
                                          const ConvNextArchitecture& architecture) {
  backprop::Layers layers;
  for (const auto& stage : convnext_stages(architecture.depths, architecture.widths)) {
    for (const ConvNextLayer& layer : stage) layers.push_back(trainable(make, layer));
  }
  layers.push_back(chain(make.mean(), make.norm(kHeadNorm), make.dense(kHeadLinear)));
  return chain(std::move(layers));
}

float norm_of(const NamedArrays& arrays) {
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
      factory_(tensors_, isa, threads),
      network_(convnext(factory_, architecture)),
      means_(factory_.gradients()),
      squares_(factory_.gradients()) {}

std::vector<float> ConvNextLearner::learn(const Array& input, int label) {
  Context& context = factory_.context();
  std::vector<float> probabilities;
  context.team().stand_by([&] {
    const Batch page = context.upload({input.shape[0], input.shape[1], 3}, input.values);
    const Batch errors = softmax(context, Batch(network_->forward(page[0])));
    probabilities = context.download(errors);
    for (float& error : std::span(errors.data, errors.size())) {
      error -= kLabelSmoothing / static_cast<float>(errors.channels);
    }
    errors.data[label] -= 1 - kLabelSmoothing;
    network_->backward(errors);
  });
  return probabilities;
}

void ConvNextLearner::step(float rate, float head_rate) {
  const float clip = kMaxGradientNorm / std::max(kMaxGradientNorm, norm_of(factory_.gradients()));
  mean_weight_ += kOneMinusBeta1 * (1 - mean_weight_);
  square_weight_ += kOneMinusBeta2 * (1 - square_weight_);
  const float correction = std::sqrt(square_weight_) / mean_weight_;
  Team& team = factory_.context().team();
  team.stand_by([&] {
    for (auto& [name, sums] : factory_.gradients()) {
      const float step_size = correction * (name.starts_with(kHeadLinear) ? head_rate : rate);
      const std::span<float> gradients = sums.values;
      float* weights = tensors_.at(name).values.data();
      float* means = means_.at(name).values.data();
      float* squares = squares_.at(name).values.data();
      for_each_range(team, static_cast<int>(gradients.size()), gradients.size(), [=](Range range) {
        for (int i = range.begin; i < range.end; ++i) {
          const float gradient = clip * std::exchange(gradients[i], 0);
          means[i] += kOneMinusBeta1 * (gradient - means[i]);
          squares[i] += kOneMinusBeta2 * (gradient * gradient - squares[i]);
          weights[i] -= step_size * means[i] / (std::sqrt(squares[i]) + kAdamEpsilon);
        }
      });
    }
  });
  network_->reload();
}

}  // namespace recto
