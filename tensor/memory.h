#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include "recto/tensor/backend.h"

namespace recto {

// Aligned to a cache line, and followed by one more, so that a kernel may read whole vectors.
Buffer allocate_on_host(std::size_t count);

// Lays packed weights side by side in huge pages. With a small allocation for each layer, page
// faults took half the time that a model needs to load. A block is freed with its last buffer.
class WeightPool {
 public:
  Buffer allocate(std::size_t count);

 private:
  std::mutex mutex_;
  std::shared_ptr<float> block_;
  std::size_t used_ = 0;
};

}  // namespace recto
