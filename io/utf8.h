#pragma once

#include <cstddef>
#include <string_view>

namespace recto {

// The length of the well-formed UTF-8 character at the front of `text`, or 0.
std::size_t character_size(std::string_view text);

bool is_utf8(std::string_view text);

}  // namespace recto
