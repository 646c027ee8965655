#pragma once

#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "recto/nn/recurrent.h"
#include "recto/tensor/tensor.h"

namespace recto {

struct BackboneLayer {
  enum class Type { kConv, kBlock, kMaxPool };

  Type type = Type::kConv;
  int channels = 0;  // not for pooling
  Window window{};   // not for blocks
};

// The sizes of an HVT.
struct HvtArchitecture {
  std::vector<BackboneLayer> backbone;
  Extent patch{2, 2};
  int width = 0;
  int depth = 0;
  int heads = 0;
  int mlp_width = 0;
  // The rows of the stored table of positions, or zero for true (row, column) positions.
  int position_rows = 0;
  // A factor on true positions; 1 in the paper.
  float position_scale = 1;
  DecoderSizes decoder;
};

// Throws, naming the field, unless the file is a formula model with sizes that make sense.
HvtArchitecture read_hvt_architecture(const ModelFile& file);

// The "architecture" of a model file's header.
nlohmann::json describe(const HvtArchitecture& architecture);

// The paper's 32-layer ResNet, which ends in `channels` channels (512 in the paper).
std::vector<BackboneLayer> paper_backbone(int channels);

// The paper's whole network, with a vocabulary of 500.
HvtArchitecture paper_hvt();

}  // namespace recto
