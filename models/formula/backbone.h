#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "recto/models/formula/hvt_architecture.h"
#include "recto/nn/layers.h"

namespace recto {

// The HVT's residual convolutional network: grey images in, maps of features out.
class Backbone {
 public:
  Backbone(const Weights& weights, const std::vector<BackboneLayer>& layers);

  int channels() const { return channels_; }
  // Throws if the image is too small to give a map.
  Shape output_shape(const Shape& image) const;

  Batch operator()(Context& context, Batch images) const;

 private:
  struct ConvRelu {
    Convolution convolution;
    Batch operator()(Context& context, const Batch& map) const;
  };

  struct ResidualBlock {
    Convolution first;
    Convolution second;
    std::optional<Convolution> shortcut;  // where the number of channels changes
    Batch operator()(Context& context, const Batch& map) const;
  };

  struct MaxPool {
    Window window;
    Batch operator()(Context& context, const Batch& map) const;
  };

  using Layer = std::variant<ConvRelu, ResidualBlock, MaxPool>;

  static Layer load(const Weights& weights, const BackboneLayer& layer, int inputs);

  std::vector<Layer> layers_;
  std::vector<Window> windows_;
  int channels_ = 1;
};

}  // namespace recto
