#include "recto/io/array.h"

#include <stdexcept>

namespace recto {

std::size_t element_count(std::span<const int> shape) {
  // Far above any real tensor, and low enough that sizes in bytes cannot overflow.
  constexpr std::size_t kLimit = std::size_t{1} << 48;
  std::size_t count = 1;
  for (const int extent : shape) {
    if (extent < 0 || (extent > 0 && count > kLimit / extent)) {
      throw std::runtime_error("the shape " + format_shape(shape) + " is impossible");
    }
    count *= extent;
  }
  return count;
}

std::string format_shape(std::span<const int> shape) {
  std::string text = "[";
  for (const int extent : shape) {
    if (text.size() > 1) text += ", ";
    text += std::to_string(extent);
  }
  return text + "]";
}

}  // namespace recto
