#include "recto/nn/layers.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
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

Batch take_windows(Context& context, const Batch& input, const Window& window, int channels) {
  return context.take_batch(input.count(),
                            [&](std::size_t i) { return window.output_shape(input[i], channels); });
}

}  // namespace

void check_shape(const std::string& layer, const Shape& given, const Shape& wanted) {
  if (given == wanted) return;
  const auto text = [](const Shape& s) {
    return format_shape(Extents{s.height, s.width, s.channels});
  };
  throw std::invalid_argument(layer + " takes " + text(wanted) + ", not " + text(given));
}

void check_channels(const std::string& layer, const Shape& given, int channels) {
  check_shape(layer, given, {given.height, given.width, channels});
}

FilterWeights FilterWeights::linear(const Weights& weights, int inputs, int outputs) {
  return {weights.name(),
          {inputs, outputs},
          weights.read("weight", {outputs, inputs}),
          weights.read("bias", {outputs})};
}

FilterWeights FilterWeights::convolution(const Weights& weights, const FilterShape& shape) {
  return {weights.name(), shape, read_kernel(weights, shape),
          weights.read("bias", {shape.outputs})};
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
      FilterWeights{weights.name(), shape, read_kernel(weights["conv"], shape), mean}.scaled(
          factors);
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
    : name_(weights.name), filter_(backend.pack(weights.shape, weights.weight, weights.bias)) {}

Batch Convolution::operator()(Context& context, const Batch& input, Activation activation,
                              const Batch* shortcut) const {
  check_channels(name_, input[0], shape().inputs);
  Batch output = take_windows(context, input, shape().window, shape().outputs);
  if (shortcut != nullptr) check_shape(name_, *shortcut, output);
  context.backend().convolve(context, input.images(), *filter_,
                             {activation, shortcut != nullptr ? shortcut->data : nullptr},
                             output.images());
  return output;
}

void Convolution::add(Context& context, const Batch& input, Images sums) const {
  check_channels(name_, input[0], shape().inputs);
  check_channels(name_, sums.front(), shape().outputs);
  context.backend().convolve(context, input.images(), *filter_, {.shortcut = sums.front().data},
                             sums);
}

Linear::Linear(const Backend& backend, const FilterWeights& weights)
    : name_(weights.name), filter_(backend.pack(weights.shape, weights.weight, weights.bias)) {}

Linear::Linear(const Weights& weights, int inputs, int outputs)
    : Linear(weights.backend(), FilterWeights::linear(weights, inputs, outputs)) {}

Batch Linear::operator()(Context& context, const Batch& input) const {
  check_channels(name_, input[0], filter_->shape().inputs);
  Batch output = context.take_like(input.images(), outputs());
  context.backend().linear(context, input, *filter_, {}, output);
  return output;
}

void Linear::operator()(Context& context, const Batch& input, const AddTo& target) const {
  check_channels(name_, input[0], filter_->shape().inputs);
  check_shape(name_, target.sum, Shape::matrix(input.rows(), outputs()));
  context.backend().linear(context, input, *filter_, {.shortcut = target.sum.data}, target.sum);
}

DepthwiseConvolution::DepthwiseConvolution(const Weights& weights, int channels)
    : name_(weights.name()),
      weight_(read_depthwise_kernel(weights, channels)),
      bias_(weights.vector("bias", channels)) {}

Batch DepthwiseConvolution::operator()(Context& context, const Batch& input) const {
  check_channels(name_, input[0], bias_.channels);
  Batch output = context.take_like(input.images(), input.channels);
  context.backend().depthwise(context, input.images(), weight_, bias_, output.images());
  return output;
}

LayerNorm::LayerNorm(const Weights& weights, int channels)
    : name_(weights.name()),
      scale_(weights.vector("weight", channels)),
      shift_(weights.vector("bias", channels)) {}

Batch LayerNorm::operator()(Context& context, const Batch& input) const {
  check_channels(name_, input[0], scale_.channels);
  Batch output = context.take_like(input.images(), input.channels);
  context.backend().layer_norm(context, input, scale_, shift_, output);
  return output;
}

FeedForward::FeedForward(Linear expand, Linear contract)
    : expand_(std::move(expand)), contract_(std::move(contract)) {}

void FeedForward::operator()(Context& context, const Batch& input, const AddTo& target) const {
  check_channels(expand_.name_, input[0], expand_.filter_->shape().inputs);
  check_shape(contract_.name_, target.sum, Shape::matrix(input.rows(), contract_.outputs()));
  context.backend().feed_forward(context, input, *expand_.filter_, *contract_.filter_, target.sum);
}

SelfAttention::SelfAttention(const Weights& weights, int width, int heads)
    : heads_(heads),
      qkv_(weights["qkv"], width, 3 * width),
      projection_(weights["projection"], width, width) {}

void SelfAttention::operator()(Context& context, const Batch& tokens, const AddTo& target) const {
  const Batch mixed = context.take_like(tokens.images(), tokens.channels);
  const Batch qkv = qkv_(context, tokens);
  context.show("qkv", qkv.images());
  context.backend().self_attention(context, qkv.images(), heads_, mixed.images());
  projection_(context, mixed, target);
}

Batch max_pool(Context& context, const Batch& input, const Window& window) {
  Batch output = take_windows(context, input, window, input.channels);
  context.backend().max_pool(context, input.images(), window, output.images());
  return output;
}

Batch mean_pool(Context& context, const Batch& input) {
  Batch output = context.take_batch(
      input.count(), [&](std::size_t /*image*/) { return Shape::matrix(1, input.channels); });
  context.backend().mean_pool(context, input.images(), output.images());
  return output;
}

Batch softmax(Context& context, const Batch& input) {
  Batch output = context.take_like(input.images(), input.channels);
  context.backend().softmax(context, input, output);
  return output;
}

Batch gather_rows(Context& context, std::span<const Selection> selections) {
  Batch output = context.take_batch(selections.size(), [&](std::size_t i) {
    const auto& [table, lines] = selections[i];
    if (std::ranges::any_of(lines, [end = table.height](int y) { return y < 0 || y >= end; })) {
      throw std::invalid_argument("gather_rows takes no row beyond its table");
    }
    return Shape{static_cast<int>(lines.size()), table.width, table.channels};
  });
  context.backend().gather_rows(context, selections, output.images());
  return output;
}

}  // namespace recto
