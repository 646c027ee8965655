#pragma once

#include <memory>
#include <string>
#include <vector>

#include "recto/nn/context.h"
#include "recto/nn/weights.h"

// Layers take a batch and give one. Given the wrong shape, they throw std::invalid_argument.
namespace recto {

// A convolution's or a linear layer's weights as a model file has them, before they are packed.
struct FilterWeights {
  std::string name;
  FilterShape shape;
  std::vector<float> weight;  // [outputs, inputs, height, width]
  std::vector<float> bias;    // [outputs]

  static FilterWeights linear(const Weights& weights, int inputs, int outputs);
  static FilterWeights convolution(const Weights& weights, const FilterShape& shape);
  // A bias-free convolution "conv" with the batch norm "norm" that follows it folded in.
  static FilterWeights normalised_convolution(const Weights& weights, const FilterShape& shape);

  // Folds in a factor for each output.
  FilterWeights scaled(const std::vector<float>& factors) &&;
};

// Asks a layer to add its result to `sum`, in place.
struct AddTo {
  const Batch& sum;
};
inline AddTo add_to(const Batch& sum) {
  return {sum};
}

// Throws, naming the layer, unless the shapes or the channels are the same.
void check_shape(const std::string& layer, const Shape& given, const Shape& wanted);
void check_channels(const std::string& layer, const Shape& given, int channels);

class Convolution {
 public:
  Convolution(const Backend& backend, const FilterWeights& weights);

  // activation(convolution + shortcut)
  Batch operator()(Context& context, const Batch& input, Activation activation = Activation::kNone,
                   const Batch* shortcut = nullptr) const;
  // The sizes of `sums` say how far the window moves, which may be past the input's edge.
  void add(Context& context, const Batch& input, Images sums) const;

  const FilterShape& shape() const { return filter_->shape(); }

 private:
  std::string name_;
  std::unique_ptr<const Filter> filter_;
};

// Works on each row.
class Linear {
 public:
  Linear(const Backend& backend, const FilterWeights& weights);
  Linear(const Weights& weights, int inputs, int outputs);

  Batch operator()(Context& context, const Batch& input) const;
  void operator()(Context& context, const Batch& input, const AddTo& target) const;

  int outputs() const { return filter_->shape().outputs; }

 private:
  friend class FeedForward;

  std::string name_;
  std::unique_ptr<const Filter> filter_;
};

class DepthwiseConvolution {
 public:
  DepthwiseConvolution(const Weights& weights, int channels);

  Batch operator()(Context& context, const Batch& input) const;

 private:
  std::string name_;
  Parameter weight_;
  Parameter bias_;
};

class LayerNorm {
 public:
  LayerNorm(const Weights& weights, int channels);

  Batch operator()(Context& context, const Batch& input) const;

 private:
  std::string name_;
  Parameter scale_;
  Parameter shift_;
};

// Linear, GELU, linear.
class FeedForward {
 public:
  FeedForward(Linear expand, Linear contract);

  void operator()(Context& context, const Batch& input, const AddTo& target) const;

 private:
  Linear expand_;
  Linear contract_;
};

// Among the tokens of each image.
class SelfAttention {
 public:
  SelfAttention(const Weights& weights, int width, int heads);

  void operator()(Context& context, const Batch& tokens, const AddTo& target) const;

 private:
  int heads_;
  Linear qkv_;
  Linear projection_;
};

Batch max_pool(Context& context, const Batch& input, const Window& window);
Batch mean_pool(Context& context, const Batch& input);
Batch softmax(Context& context, const Batch& input);
Batch gather_rows(Context& context, std::span<const Selection> selections);

}  // namespace recto
