#pragma once

#include <vector>

#include "recto/io/array.h"
#include "recto/nn/convnext.h"

namespace recto {

// The sizes of a ConvNeXt: a depth and a width for each stage.
struct ConvNextArchitecture {
  std::vector<int> depths;
  std::vector<int> widths;
  int classes = 0;
};

// Throws, naming the field, unless the file is a layout model with sizes that make sense.
ConvNextArchitecture read_convnext_architecture(const ModelFile& file);

// The names of the layers after the pooling.
inline constexpr const char* kHeadNorm = "head.norm";
inline constexpr const char* kHeadLinear = "head.fc";

struct ConvNextOutput {
  std::vector<float> features;       // after pooling and the last norm
  std::vector<float> probabilities;  // of the classes
};

// The trunk and a classifier's head.
class ConvNext {
 public:
  // The backend must outlive the network.
  ConvNext(const ModelFile& file, const Backend& backend);
  ConvNext(const ConvNextArchitecture& architecture, const WeightSource& source,
           const Backend& backend);

  // An input is a normalised image, [height, width, 3]. With four stages, each side is at least 32.
  std::vector<ConvNextOutput> operator()(Context& context, std::span<const Array> inputs) const;

 private:
  ConvNext(const ConvNextArchitecture& architecture, const Weights& weights);

  std::vector<ConvNextStage> stages_;
  LayerNorm norm_;
  Linear head_;
};

}  // namespace recto
