#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "recto/models/formula/hvt_architecture.h"
#include "recto/nn/layers.h"

namespace recto {

// The HVT's residual convolutional network: a grey image in, a map of features out.
class Backbone {
 public:
  Backbone(const Weights& weights, const std::vector<BackboneLayer>& layers);

  int channels() const { return channels_; }
  // Throws if the image is too small to give a map.
  Shape output_shape(const Shape& image) const;

  Temporary operator()(Context& context, Temporary image) const;

 private:
  struct ConvRelu {
    Convolution convolution;
    Temporary operator()(Context& context, const Tensor& map) const;
  };

  struct ResidualBlock {
    Convolution first;
    Convolution second;
    std::optional<Convolution> shortcut;  // where the number of channels changes
    Temporary operator()(Context& context, const Tensor& map) const;
  };

  struct MaxPool {
    Window window;
    Temporary operator()(Context& context, const Tensor& map) const;
  };

  using Layer = std::variant<ConvRelu, ResidualBlock, MaxPool>;

  static Layer load(const Weights& weights, const BackboneLayer& layer, int inputs);

  std::vector<Layer> layers_;
  std::vector<Window> windows_;
  int channels_ = 1;
};

}  // namespace recto
