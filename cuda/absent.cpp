// Takes the place of backend.cu in a build without CUDA.
#include <stdexcept>

#include "recto/cuda/cuda.h"

namespace recto {

std::unique_ptr<Backend> make_cuda_backend(Pace /*pace*/) {
  throw std::runtime_error("this build has no CUDA backend: configure it with -DRECTO_CUDA=ON");
}

}  // namespace recto
