#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "recto/tensor/backend.h"

namespace recto {

// What a ConvNeXt's tensors do not show. The defaults are timm's.
struct TimmConfig {
  Extent size{224, 224};
  double crop = 0.875;
  bool squashes = false;
  std::vector<double> mean{0.485, 0.456, 0.406};  // ImageNet's
  std::vector<double> deviation{0.229, 0.224, 0.225};
  float epsilon = kLayerNormEpsilon;
  std::vector<std::string> labels{};  // empty if it names none
};

// Reads timm's config.json, or gives the defaults if `config` is null. Throws on a setting that
// recto cannot follow, and adds to `assumptions` for those that are missing. Resizing and cropping
// matter only `for_photos`.
TimmConfig read_timm_config(const nlohmann::json* config, bool for_photos,
                            std::vector<std::string>& assumptions);

}  // namespace recto
