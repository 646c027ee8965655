#pragma once

#include <cstdint>
#include <vector>

#include "recto/io/file.h"

namespace recto::codecs {

// The offsets of the directories that are pages, and not thumbnails, levels of a pyramid or masks.
// Zero stands for pages that cannot be found. There is always at least one entry.
std::vector<std::uint64_t> find_tiff_pages(const File& file);

}  // namespace recto::codecs
