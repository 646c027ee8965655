#pragma once

#include <memory>
#include <vector>

#include "recto/nn/context.h"
#include "recto/nn/weights.h"

namespace recto {

// A convolution's or a linear layer's weights as a model file has them, before they are packed.
struct FilterWeights {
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
  Tensor sum;
};
inline AddTo add_to(const Tensor& sum) {
  return {sum};
}

// A dense convolution. With a 1x1 window it is a linear layer on each row.
class Convolution {
 public:
  Convolution(const Backend& backend, const FilterWeights& weights);

  Temporary operator()(Context& context, const Tensor& input, const Epilogue& epilogue = {}) const;
  void operator()(Context& context, const Tensor& input, const AddTo& target) const;

  const Filter& filter() const { return *filter_; }

 private:
  std::unique_ptr<const Filter> filter_;
};

Convolution load_linear(const Weights& weights, int inputs, int outputs);

class DepthwiseConvolution {
 public:
  DepthwiseConvolution(const Weights& weights, int channels);

  Temporary operator()(Context& context, const Tensor& input) const;

 private:
  Parameter weight_;
  Parameter bias_;
};

class LayerNorm {
 public:
  LayerNorm(const Weights& weights, int channels);

  Temporary operator()(Context& context, const Tensor& input) const;

 private:
  Parameter scale_;
  Parameter shift_;
};

// Linear, GELU, linear.
class FeedForward {
 public:
  FeedForward(Convolution expand, Convolution contract);

  void operator()(Context& context, const Tensor& input, const AddTo& target) const;

 private:
  Convolution expand_;
  Convolution contract_;
};

class SelfAttention {
 public:
  SelfAttention(const Weights& weights, int width, int heads);

  void operator()(Context& context, const Tensor& tokens, const AddTo& target) const;

 private:
  int heads_;
  Convolution qkv_;
  Convolution projection_;
};

Temporary max_pool(Context& context, const Tensor& input, const Window& window);
Temporary mean_pool(Context& context, const Tensor& input);
Temporary softmax(Context& context, const Tensor& input);
Temporary gather_rows(Context& context, const Tensor& table, std::span<const int> indices);

}  // namespace recto
