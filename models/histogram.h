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

  // The lowest level with `percent` of the pixels at or below it. Only those from `least` up count;
  // 0 if there are none.
  int percentile(int percent, int least = 0) const;

 private:
  std::array<std::int64_t, 256> counts_{};
};

}  // namespace recto
