#pragma once

#include <optional>
#include <vector>

#include "recto/io/image.h"
#include "recto/models/formula/blobs.h"

namespace recto {

// Screenshots catch more than the formula: a frame or a card around it, a window's edge beside it.
// Gives the region inside these, if there are any. `blobs` are those of `ink`.
std::optional<Box> find_frame(const Image& ink, const std::vector<Blob>& blobs);

}  // namespace recto
