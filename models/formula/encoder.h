#pragma once

#include <vector>

#include "recto/io/image.h"
#include "recto/models/formula/backbone.h"
#include "recto/models/formula/hvt_architecture.h"
#include "recto/nn/layers.h"

namespace recto {

// Self-attention takes time in the square of this.
inline constexpr int kPatchLimit = 16384;

// The first half of the HVT: a convolutional backbone, then a transformer over patches of its map.
class HvtEncoder {
 public:
  HvtEncoder(const Weights& weights, const HvtArchitecture& architecture);

  // Each image gives [1 + patches, width]: [CLS], then the patches row by row. One of the wrong
  // size is refused before any work is done.
  Batch operator()(Context& context, std::span<const Image> images) const;

 private:
  class Block {
   public:
    Block(const Weights& weights, const HvtArchitecture& architecture);
    void operator()(Context& context, const Batch& tokens) const;

   private:
    LayerNorm attention_norm_;
    SelfAttention attention_;
    LayerNorm mlp_norm_;
    FeedForward mlp_;
  };

  Batch upload(Context& context, std::span<const Image> images) const;
  Batch embed(Context& context, const Batch& features) const;
  Extent grid_of(const Shape& features) const;
  std::vector<float> cls_and_positions(Extent grid) const;

  int width_;
  Backbone backbone_;
  Convolution patches_;
  std::vector<float> cls_;
  std::vector<float> position_table_;  // empty for grid positions
  float position_scale_ = 1;
  std::vector<Block> blocks_;
  LayerNorm norm_;
};

// Sinusoidal positions, a row of `width` for each patch: the sines and cosines of its column at
// width / 4 frequencies, then those of its row.
std::vector<float> grid_positions(Extent grid, int width);

}  // namespace recto
