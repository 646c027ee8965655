#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace recto {

// XXH3, 64 bits, no seed. It shows damage, not forgery.
std::uint64_t checksum_of(std::string_view bytes);

// Sixteen hexadecimal digits.
std::string checksum_text(std::uint64_t checksum);

}  // namespace recto
