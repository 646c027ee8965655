#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "recto/io/file.h"

namespace recto::codecs {

// Gives `take` the content of the zlib stream at `offset`, piece by piece. Returns whether the
// stream ended within `size` bytes, and throws if it is damaged.
bool inflate_at(const File& file, std::uint64_t offset, std::uint64_t size,
                const std::function<void(std::string_view)>& take);

}  // namespace recto::codecs
