#pragma once

#include <span>

#include "recto/adapt/backprop.h"
#include "recto/models/layout/convnext.h"

namespace recto {

// Trains a ConvNeXt's stem, linear layers and head by Adam. The norms, the depthwise filters and
// the blocks' scales stay as they are: they are under a twentieth of the weights. Neither `isa`
// nor `threads` changes a result.
class ConvNextLearner {
 public:
  // `tensors` must be those of a ConvNext that loads.
  ConvNextLearner(const ConvNextArchitecture& architecture, NamedArrays tensors, Isa isa,
                  int threads);

  // Adds the gradient of one example's cross-entropy, and gives the probabilities that it saw.
  std::vector<float> learn(const Array& input, int label);
  // Moves the weights against the gradients, and clears those.
  void step(float rate, float head_rate);

  const NamedArrays& tensors() const { return tensors_; }
  const NamedArrays& gradients() { return factory_.gradients(); }

 private:
  NamedArrays tensors_;
  backprop::LayerFactory factory_;
  std::unique_ptr<backprop::Layer> network_;
  // Adam's running means of the gradients and of their squares, and the weight that each has.
  NamedArrays means_;
  NamedArrays squares_;
  float mean_weight_ = 0;
  float square_weight_ = 0;
};

}  // namespace recto
