#pragma once

#include <algorithm>

#include "recto/cuda/cuda.h"
#include "recto/cuda/kernels/block.h"

namespace recto::cuda {

// One kernel on several images, which may differ in size. The grid's z names the image, and each
// block does just what it would do in a launch of its own, so a batch changes no result.
template <class Kernel>
struct Together {
  using Shared = typename Kernel::Shared;

  struct Member {
    Kernel kernel;
    unsigned across;
    unsigned down;
  };
  Member members[kLargestGpuBatch];
  unsigned count = 0;
  unsigned across = 0;
  unsigned down = 0;

  void add(const Kernel& kernel) {
    const dim3 own = kernel.grid();
    members[count++] = {kernel, own.x, own.y};
    across = std::max(across, own.x);
    down = std::max(down, own.y);
  }

  dim3 grid() const { return dim3(across, down, count); }

  __device__ void operator()(Shared& shared) const {
    const Member& member = members[blockIdx.z];
    if (blockIdx.x < member.across && blockIdx.y < member.down) member.kernel(shared);
  }
};

}  // namespace recto::cuda
