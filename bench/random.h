#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "recto/nn/weights.h"

namespace recto::bench {

// The same numbers on every system, which the standard library's distributions are not.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  // Uniform between -scale and scale.
  float next(float scale);
  std::vector<float> values(std::size_t count, float scale);

 private:
  std::uint64_t state_;
};

// The scale of weights whose sums of `depth` products are about as large as their inputs.
float weight_scale(std::size_t depth);

// Stands in for the trained weights of any of our networks. Depends on a tensor's name and shape.
std::vector<float> random_weights(const std::string& name, const Extents& shape);

// FNV-1a.
std::uint64_t checksum(std::span<const std::byte> bytes);

}  // namespace recto::bench
