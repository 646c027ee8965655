#pragma once

#include <span>
#include <vector>

#include "recto/io/array.h"
#include "recto/io/model_file.h"

namespace recto {

// A network's last layer, on the host.
struct LinearHead {
  Array weight;  // [classes, features]
  Array bias;    // [classes]

  static LinearHead zeros(int classes, int features);
  static LinearHead read(const ModelFile& model);

  // By their names in a model.
  NamedArrays tensors() const;

  std::vector<float> logits(std::span<const float> features) const;
  std::vector<float> probabilities(std::span<const float> features) const;
};

struct HeadExample {
  std::span<const float> features;
  int label = 0;
};

// Multinomial logistic regression. The penalty is on the distance from `start`, so what the
// examples do not speak of stays as it was. There must be at least one example.
LinearHead fit_head(const LinearHead& start, std::span<const HeadExample> examples);

}  // namespace recto
