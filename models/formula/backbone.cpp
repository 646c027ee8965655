#include "recto/models/formula/backbone.h"

#include <utility>

namespace recto {

Backbone::Backbone(const Weights& weights, const std::vector<BackboneLayer>& layers) {
  for (int index = 0; index < std::ssize(layers); ++index) {
    const BackboneLayer& layer = layers[index];
    layers_.push_back(load(weights[index], layer, channels_));
    windows_.push_back(layer.window);
    if (layer.type != BackboneLayer::Type::kMaxPool) channels_ = layer.channels;
  }
}

Backbone::Layer Backbone::load(const Weights& weights, const BackboneLayer& layer, int inputs) {
  const auto convolution = [&](const Weights& place, int channels, const Window& window) {
    return Convolution(place.backend(), FilterWeights::normalised_convolution(
                                            place, {channels, layer.channels, window}));
  };
  if (layer.type == BackboneLayer::Type::kMaxPool) return MaxPool{layer.window};
  if (layer.type == BackboneLayer::Type::kConv) {
    return ConvRelu{convolution(weights, inputs, layer.window)};
  }
  ResidualBlock block{convolution(weights["first"], inputs, kSameSize3x3),
                      convolution(weights["second"], layer.channels, kSameSize3x3), std::nullopt};
  if (inputs != layer.channels) block.shortcut = convolution(weights["shortcut"], inputs, {});
  return block;
}

Shape Backbone::output_shape(const Shape& image) const {
  Shape shape = image;
  for (const Window& window : windows_) shape = window.output_shape(shape, channels_);
  return shape;
}

Batch Backbone::operator()(Context& context, Batch images) const {
  Batch map = std::move(images);
  context.show("input", map.images());
  for (const Layer& layer : layers_) {
    map = std::visit([&](const auto& apply) { return apply(context, map); }, layer);
    context.show("map", map.images());
  }
  return map;
}

Batch Backbone::ConvRelu::operator()(Context& context, const Batch& map) const {
  return convolution(context, map, Activation::kRelu);
}

Batch Backbone::ResidualBlock::operator()(Context& context, const Batch& map) const {
  const Batch inner = first(context, map, Activation::kRelu);
  if (!shortcut) return second(context, inner, Activation::kRelu, &map);
  const Batch projected = (*shortcut)(context, map);
  return second(context, inner, Activation::kRelu, &projected);
}

Batch Backbone::MaxPool::operator()(Context& context, const Batch& map) const {
  return max_pool(context, map, window);
}

}  // namespace recto
