#include "recto/bench/random.h"

#include <cmath>

namespace recto::bench {

float Random::next(float scale) {
  state_ = state_ * 6364136223846793005U + 1442695040888963407U;  // Knuth's generator
  return static_cast<float>(static_cast<std::int64_t>(state_) >> 40) * 0x1p-23F * scale;
}

std::vector<float> Random::values(std::size_t count, float scale) {
  std::vector<float> result(count);
  for (float& value : result) value = next(scale);
  return result;
}

float weight_scale(std::size_t depth) {
  return std::sqrt(3 / static_cast<float>(depth));
}

std::vector<float> random_weights(const std::string& name, const Extents& shape) {
  Random random(checksum(std::as_bytes(std::span(name))));
  const std::size_t count = element_count(shape);
  if (shape.size() > 1) return random.values(count, weight_scale(count / shape.front()));

  std::vector<float> values = random.values(count, 0.25F);
  if (name.ends_with("weight") || name.ends_with("running_var")) {
    for (float& value : values) value += 1;
  }
  return values;
}

std::uint64_t checksum(std::span<const std::byte> bytes) {
  std::uint64_t hash = 14695981039346656037U;
  for (const std::byte byte : bytes)
    hash = (hash ^ std::to_integer<unsigned>(byte)) * 1099511628211U;
  return hash;
}

}  // namespace recto::bench
