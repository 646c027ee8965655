#pragma once

#include <algorithm>

#include "recto/cuda/kernels/block.h"

namespace recto::cuda {

// One launch for the images of a batch, as in a grouped matrix multiply. The grid's z names the
// image, and each block does just what it would do for that image alone.
template <class Kernel>
struct Grouped {
  using Shared = typename Kernel::Shared;
  static constexpr unsigned kMostImages = 16;  // a launch has 4 KB of arguments

  struct Member {
    Kernel kernel;
    unsigned across;
    unsigned down;
  };
  Member members[kMostImages];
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
