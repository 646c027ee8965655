#pragma once

#include <vector>

#include "recto/io/array.h"
#include "recto/nn/context.h"
#include "recto/nn/layers.h"
#include "recto/nn/weights.h"

namespace recto {

// The sizes of a ConvNeXt: a depth and a width for each stage.
struct ConvNextArchitecture {
  std::vector<int> depths;
  std::vector<int> widths;
  int classes = 0;
};

// Throws, naming the field, unless the file is a layout model with sizes that make sense.
ConvNextArchitecture read_convnext_architecture(const ModelFile& file);

struct ConvNextOutput {
  Array features;       // [channels], after pooling and the last norm
  Array logits;         // [classes]
  Array probabilities;  // [classes]
};

class ConvNext {
 public:
  // The backend must outlive the network.
  ConvNext(const ModelFile& file, const Backend& backend);
  ConvNext(const ConvNextArchitecture& architecture, const WeightSource& source,
           const Backend& backend);

  // `input` is a normalised image, [height, width, 3]. With four stages, each side is at least 32.
  ConvNextOutput operator()(Context& context, const Array& input) const;

 private:
  class Block {
   public:
    Block(const Weights& weights, int width);
    void operator()(Context& context, const Tensor& map) const;

   private:
    DepthwiseConvolution depthwise_;
    LayerNorm norm_;
    FeedForward mlp_;
  };

  // Shrinks the map, then refines it. The first stage normalises after shrinking, the rest before.
  class Stage {
   public:
    Stage(const Weights& model, const ConvNextArchitecture& architecture, int index);
    Temporary operator()(Context& context, const Tensor& input) const;

   private:
    bool is_stem_;
    Convolution shrink_;
    LayerNorm norm_;
    std::vector<Block> blocks_;
  };

  ConvNext(const ConvNextArchitecture& architecture, const Weights& weights);

  std::vector<Stage> stages_;
  LayerNorm norm_;
  Convolution head_;
};

}  // namespace recto
