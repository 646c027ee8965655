#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace recto {

using Extents = std::vector<int>;

// A row-major array as it is read from a file or written to one.
struct Array {
  Extents shape;
  std::vector<float> values;
};

using NamedArrays = std::map<std::string, Array>;

// Throws if an extent is negative or the product is beyond what any file could hold.
std::size_t element_count(std::span<const int> shape);

// "[3, 224, 224]"
std::string format_shape(std::span<const int> shape);

}  // namespace recto
