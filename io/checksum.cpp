#include "recto/io/checksum.h"

#include <xxhash.h>

#include <array>
#include <cinttypes>
#include <cstdio>

namespace recto {

std::uint64_t checksum_of(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

std::string checksum_text(std::uint64_t checksum) {
  std::array<char, 17> digits{};
  std::snprintf(digits.data(), digits.size(), "%016" PRIx64, checksum);
  return digits.data();
}

}  // namespace recto
