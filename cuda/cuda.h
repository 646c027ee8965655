#pragma once

#include <memory>
#include <stdexcept>

#include "recto/tensor/backend.h"

namespace recto {

// The GPU has failed or is full, which says nothing of the image that it was reading.
class GpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Operations are queued on a stream of the calling thread, and return before they have run; upload,
// download and top_k wait for that stream. A profile needs every operation to wait.
enum class Pace { kQueue, kWait };

// The first visible NVIDIA GPU, in fp32. Throws, with the cause, if this build or this machine
// cannot use one.
std::unique_ptr<Backend> make_cuda_backend(Pace pace = Pace::kQueue);

}  // namespace recto
