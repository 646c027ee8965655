#pragma once

#include <cstddef>
#include <span>

#include "recto/tensor/backend.h"

namespace recto {

// Aligned to a cache line, and followed by one more, so that a kernel may read whole vectors.
Buffer allocate_on_host(std::size_t count);

void discard_on_host(std::span<float> memory);

}  // namespace recto
