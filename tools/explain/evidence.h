#pragma once

#include <vector>

#include "recto/io/model_file.h"

namespace recto::explain {

// How far a class's logit lies above the mean of all classes: `constant` plus all of `by_place`.
struct Evidence {
  std::vector<float> by_place;  // row by row
  float constant = 0;
};

// `map` is the last stage's, [height, width, channels], of the ConvNeXt in `file`.
Evidence evidence_for(int label, const Array& map, const ModelFile& file);

}  // namespace recto::explain
