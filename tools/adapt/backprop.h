#pragma once

#include <memory>
#include <vector>

#include "recto/io/array.h"
#include "recto/nn/context.h"
#include "recto/tensor/cpu.h"

// Layers that can run backwards, for training on the CPU. Only the dense ones learn.
namespace recto::backprop {

class Layer {
 public:
  virtual ~Layer() = default;

  // The result lasts until the next call. The input must last until backward() has run.
  virtual Tensor forward(const Tensor& input) = 0;
  // From the loss's gradient at the last output to its gradient at the input.
  virtual Temporary backward(const Tensor& gradient) = 0;
  // Takes up changes to the weights.
  virtual void reload() {}
};

using Layers = std::vector<std::unique_ptr<Layer>>;

// Makes layers from a model's tensors, and must outlive them. A layer's `name` is that of its
// tensors without ".weight" and ".bias".
class LayerFactory {
 public:
  // `tensors` must outlive this object, and have the shapes of a network that loads.
  LayerFactory(const NamedArrays& tensors, Isa isa, int threads);

  Context& context() { return context_; }
  // Sums over all backward passes, by the names of the tensors that learn.
  NamedArrays& gradients() { return gradients_; }

  // A linear layer on each pixel.
  std::unique_ptr<Layer> dense(const std::string& name);
  // A convolution whose stride is its size.
  std::unique_ptr<Layer> patch_convolution(const std::string& name);
  std::unique_ptr<Layer> depthwise(const std::string& name);
  std::unique_ptr<Layer> norm(const std::string& name);
  std::unique_ptr<Layer> gelu();
  std::unique_ptr<Layer> mean();
  // input + scale * branch(input), where `scale` is a tensor's whole name.
  std::unique_ptr<Layer> residual(std::unique_ptr<Layer> branch, const std::string& scale);

 private:
  const NamedArrays& tensors_;
  NamedArrays gradients_;
  const MicroKernel& kernel_;
  std::unique_ptr<Backend> backend_;
  Context context_;
};

// One layer after the other. There must be at least one.
std::unique_ptr<Layer> chain(Layers layers);

template <class... Links>
std::unique_ptr<Layer> chain(std::unique_ptr<Layer> first, Links... rest) {
  Layers layers;
  layers.push_back(std::move(first));
  (layers.push_back(std::move(rest)), ...);
  return chain(std::move(layers));
}

}  // namespace recto::backprop
