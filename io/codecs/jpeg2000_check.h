#pragma once

#include <cstdint>

#include "recto/io/file.h"

namespace recto::codecs {

// Throws if the JPEG 2000 codestream at `offset` has what no encoder writes. OpenJPEG takes zeros
// for packets with nothing in them and any other bytes for data, and gives a blurred page.
void check_codestream(const File& file, std::uint64_t offset);

}  // namespace recto::codecs
