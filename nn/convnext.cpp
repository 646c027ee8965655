#include "recto/nn/convnext.h"

namespace recto {

using enum ConvNextLayer::Type;

std::vector<std::vector<ConvNextLayer>> convnext_stages(const std::vector<int>& depths,
                                                        const std::vector<int>& widths) {
  std::vector<std::vector<ConvNextLayer>> stages(depths.size());
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const std::string name = "stages." + std::to_string(i);
    if (i == 0) {
      stages[i] = {{kPatches, "stem.0", widths[0], 3, 4}, {kNorm, "stem.1", widths[0]}};
    } else {
      stages[i] = {{kNorm, name + ".downsample.0", widths[i - 1]},
                   {kPatches, name + ".downsample.1", widths[i], widths[i - 1], 2}};
    }
    for (int block = 0; block < depths[i]; ++block) {
      stages[i].push_back({kBlock, name + ".blocks." + std::to_string(block), widths[i]});
    }
  }
  return stages;
}

// The block's scale for each channel is folded into the linear layer before it.
ConvNextStage::Block::Block(const Weights& weights, int width)
    : depthwise_(weights[kConvNextBlock.depthwise], width),
      norm_(weights[kConvNextBlock.norm], width),
      mlp_({weights[kConvNextBlock.expand], width, kConvNextExpansion * width},
           {weights.backend(), FilterWeights::linear(weights[kConvNextBlock.contract],
                                                     kConvNextExpansion * width, width)
                                   .scaled(weights.read(kConvNextBlock.scale, {width}))}) {}

void ConvNextStage::Block::operator()(Context& context, const Batch& map) const {
  mlp_(context, norm_(context, depthwise_(context, map)), add_to(map));
}

ConvNextStage::ConvNextStage(const Weights& model, const std::vector<ConvNextLayer>& layers) {
  for (const auto& [type, name, channels, inputs, size] : layers) {
    if (type == kBlock) {
      blocks_.emplace_back(model[name], channels);
    } else if (type == kNorm) {
      shrink_.emplace_back(LayerNorm(model[name], channels));
    } else {
      const FilterShape shape{inputs, channels, {.kernel = {size, size}, .stride = {size, size}}};
      shrink_.emplace_back(
          Convolution(model.backend(), FilterWeights::convolution(model[name], shape)));
    }
  }
}

Batch ConvNextStage::operator()(Context& context, const Batch& input) const {
  Batch map;
  for (const auto& layer : shrink_) {
    const Batch& before = map.count() == 0 ? input : map;
    map = std::visit([&](const auto& apply) { return apply(context, before); }, layer);
  }
  for (const Block& block : blocks_) block(context, map);
  return map;
}

}  // namespace recto
