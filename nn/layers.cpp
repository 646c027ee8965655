#include "recto/nn/layers.h"

#include <cmath>
#include <utility>

namespace recto {
namespace {

constexpr float kBatchNormEpsilon = 1e-5F;

std::vector<float> read_kernel(const Weights& weights, const FilterShape& shape) {
  const Extent kernel = shape.window.kernel;
  return weights.read("weight", {shape.outputs, shape.inputs, kernel.height, kernel.width});
}

// PyTorch keeps a channel's taps together; the backend wants a tap's channels.
Parameter read_depthwise_kernel(const Weights& weights, int channels) {
  const Shape shape{kDepthwiseSize, kDepthwiseSize, channels};
  const std::vector<float> stored =
      weights.read("weight", {channels, 1, shape.height, shape.width});
  std::vector<float> transposed;
  transposed.reserve(stored.size());
  for (int tap = 0; tap < shape.rows(); ++tap) {
    for (int c = 0; c < channels; ++c) transposed.push_back(stored[c * shape.rows() + tap]);
  }
  return {weights.backend(), shape, transposed};
}

}  // namespace

FilterWeights FilterWeights::linear(const Weights& weights, int inputs, int outputs) {
  return {{inputs, outputs},
          weights.read("weight", {outputs, inputs}),
          weights.read("bias", {outputs})};
}

FilterWeights FilterWeights::convolution(const Weights& weights, const FilterShape& shape) {
  return {shape, read_kernel(weights, shape), weights.read("bias", {shape.outputs})};
}

// (x - mean) / sqrt(variance + epsilon) * weight + bias is a factor and an offset for each channel.
FilterWeights FilterWeights::normalised_convolution(const Weights& weights,
                                                    const FilterShape& shape) {
  const auto read = [&](std::string_view name) {
    return weights["norm"].read(name, {shape.outputs});
  };
  const std::vector<float> mean = read("running_mean");
  const std::vector<float> variance = read("running_var");
  std::vector<float> factors = read("weight");
  std::vector<float> offsets = read("bias");
  for (int c = 0; c < shape.outputs; ++c) {
    factors[c] /= std::sqrt(variance[c] + kBatchNormEpsilon);
    offsets[c] -= mean[c] * factors[c];
  }
  FilterWeights folded =
      FilterWeights{shape, read_kernel(weights["conv"], shape), mean}.scaled(factors);
  folded.bias = std::move(offsets);
  return folded;
}

FilterWeights FilterWeights::scaled(const std::vector<float>& factors) && {
  const std::size_t depth = shape.depth();
  for (std::size_t output = 0; output < factors.size(); ++output) {
    const float factor = factors[output];
    for (float& value : std::span(weight).subspan(output * depth, depth)) value *= factor;
    bias[output] *= factor;
  }
  return std::move(*this);
}

Convolution::Convolution(const Backend& backend, const FilterWeights& weights)
    : filter_(backend.pack(weights.shape, weights.weight, weights.bias)) {}

Temporary Convolution::operator()(Context& context, const Tensor& input,
                                  const Epilogue& epilogue) const {
  const FilterShape& shape = filter_->shape();
  Temporary output = context.take(shape.window.output_shape(input, shape.outputs));
  context.backend().convolve(context, input, *filter_, epilogue, output);
  return output;
}

void Convolution::operator()(Context& context, const Tensor& input, const AddTo& target) const {
  context.backend().convolve(context, input, *filter_, {.shortcut = target.sum}, target.sum);
}

Convolution load_linear(const Weights& weights, int inputs, int outputs) {
  return {weights.backend(), FilterWeights::linear(weights, inputs, outputs)};
}

DepthwiseConvolution::DepthwiseConvolution(const Weights& weights, int channels)
    : weight_(read_depthwise_kernel(weights, channels)), bias_(weights.vector("bias", channels)) {}

Temporary DepthwiseConvolution::operator()(Context& context, const Tensor& input) const {
  Temporary output = context.take(input);
  context.backend().depthwise(context, input, weight_, bias_, output);
  return output;
}

LayerNorm::LayerNorm(const Weights& weights, int channels)
    : scale_(weights.vector("weight", channels)), shift_(weights.vector("bias", channels)) {}

Temporary LayerNorm::operator()(Context& context, const Tensor& input) const {
  Temporary output = context.take(input);
  context.backend().layer_norm(context, input, scale_, shift_, output);
  return output;
}

FeedForward::FeedForward(Convolution expand, Convolution contract)
    : expand_(std::move(expand)), contract_(std::move(contract)) {}

void FeedForward::operator()(Context& context, const Tensor& input, const AddTo& target) const {
  context.backend().feed_forward(context, input, expand_.filter(), contract_.filter(), target.sum);
}

SelfAttention::SelfAttention(const Weights& weights, int width, int heads)
    : heads_(heads),
      qkv_(load_linear(weights["qkv"], width, 3 * width)),
      projection_(load_linear(weights["projection"], width, width)) {}

void SelfAttention::operator()(Context& context, const Tensor& tokens, const AddTo& target) const {
  const Temporary mixed = context.take(tokens);
  const Temporary qkv = qkv_(context, tokens);
  context.show("qkv", qkv);
  context.backend().self_attention(context, qkv, heads_, mixed);
  projection_(context, mixed, target);
}

Temporary max_pool(Context& context, const Tensor& input, const Window& window) {
  Temporary output = context.take(window.output_shape(input, input.channels));
  context.backend().max_pool(context, input, window, output);
  return output;
}

Temporary mean_pool(Context& context, const Tensor& input) {
  Temporary output = context.take(Shape::matrix(1, input.channels));
  context.backend().mean_pool(context, input, output);
  return output;
}

Temporary softmax(Context& context, const Tensor& input) {
  Temporary output = context.take(input);
  context.backend().softmax(context, input, output);
  return output;
}

Temporary gather_rows(Context& context, const Tensor& table, std::span<const int> indices) {
  Temporary output = context.take(Shape::matrix(static_cast<int>(indices.size()), table.channels));
  context.backend().gather_rows(context, table, indices, output);
  return output;
}

}  // namespace recto
