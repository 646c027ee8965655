#pragma once

#include <array>
#include <cstdint>

#include "recto/io/image.h"

namespace recto {

// How many pixels have each level from 0 to 255.
class Histogram {
 public:
  Histogram() = default;
  Histogram(const Image& grey, Box region);

  void add(int level) { ++counts_[level]; }

  std::int64_t count_from(int least) const;

  // These two round differently, and each shipped model was trained with its own.

  // The lowest level with `percent` of the pixels at or below it; 0 if there are none.
  int level_covering(int percent) const;
  // The level `percent` of the way from the first to the last of the sorted pixels, rounded down.
  // Only those from `least` up count; 0 if there are none.
  int percentile(int percent, int least = 0) const;

 private:
  // The level of the pixel that has `rank` others before it, of those from `least` up.
  int level_at(std::int64_t rank, int least) const;

  std::array<std::int64_t, 256> counts_{};
};

}  // namespace recto
