#pragma once

#include <string>
#include <variant>
#include <vector>

#include "recto/nn/layers.h"

namespace recto {

// One layer of a ConvNeXt, under timm's name for its tensors.
struct ConvNextLayer {
  enum class Type { kPatches, kNorm, kBlock };

  Type type;
  std::string name;
  int channels;    // of its output
  int inputs = 0;  // these two are for patches
  int size = 0;
};

// The layers of each stage, which shrinks the map and then refines it. The input has 3 channels.
std::vector<std::vector<ConvNextLayer>> convnext_stages(const std::vector<int>& depths,
                                                        const std::vector<int>& widths);

// The layers within a block.
struct ConvNextBlockNames {
  const char* depthwise = "conv_dw";
  const char* norm = "norm";
  const char* expand = "mlp.fc1";
  const char* contract = "mlp.fc2";
  const char* scale = "gamma";
};
inline constexpr ConvNextBlockNames kConvNextBlock;
inline constexpr int kConvNextExpansion = 4;

// One stage of the trunk. A network runs them in turn, and takes the maps that it needs.
class ConvNextStage {
 public:
  ConvNextStage(const Weights& model, const std::vector<ConvNextLayer>& layers);

  Batch operator()(Context& context, const Batch& input) const;

 private:
  class Block {
   public:
    Block(const Weights& weights, int width);
    void operator()(Context& context, const Batch& map) const;

   private:
    DepthwiseConvolution depthwise_;
    LayerNorm norm_;
    FeedForward mlp_;
  };

  std::vector<std::variant<Convolution, LayerNorm>> shrink_;
  std::vector<Block> blocks_;
};

}  // namespace recto
