// Takes the place of backend.cu in a build without CUDA.
#include <stdexcept>

#include "recto/cuda/cuda.h"

namespace recto {

std::unique_ptr<Backend> make_cuda_backend(Pace /*pace*/) {
  throw std::runtime_error("this build has no CUDA backend: configure it with -DRECTO_CUDA=ON");
}

std::function<std::unique_ptr<Backend>()> batch_on_gpu(int /*size*/) {
  return [] { return make_cuda_backend(); };
}

}  // namespace recto
