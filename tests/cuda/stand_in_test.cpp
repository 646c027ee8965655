#include <iostream>

#include "cuda/checks.h"
#include "recto/cuda/cuda.h"
#include "recto/cuda/runtime.h"
#include "support/test.h"

namespace recto::cuda {
namespace {

TEST_CASE("on the stand-in, every CUDA kernel agrees with the reference") {
  stand_in::in_reverse = GENERATE(false, true);
  INFO("in reverse: " << stand_in::in_reverse);
  std::cout << "stand-in, largest relative error of a kernel: "
            << test::check_cases(*make_cuda_backend(), test::cuda_edge_cases()) << '\n';
  test::check_odd_inputs(*make_cuda_backend());
}

TEST_CASE("on the stand-in, the HVT computes what its authors' code does") {
  stand_in::in_reverse = GENERATE(false, true);
  INFO("in reverse: " << stand_in::in_reverse);
  const std::string folder = GENERATE("case0", "case1", "case2", "case3");
  std::cout << "stand-in, largest difference in " << folder << ": "
            << test::check_reference_trace(*make_cuda_backend(), folder) << '\n';
}

TEST_CASE("on the stand-in, images share launches, and that changes no result") {
  stand_in::deepest_grid = 0;
  test::check_batched_reading(*make_cuda_backend());
  CHECK(stand_in::deepest_grid == 2);
}

TEST_CASE("a launch that fails is a fault of the GPU") {
  const auto gpu = make_cuda_backend();
  Context context(*gpu);
  CHECK_THROWS_AS(gpu->softmax(context, {}, {}), GpuError);
}

// The first thread hands a value to the last.
struct Relay {
  using Shared = float;
  int threads_at_barrier;
  float* received;

  dim3 grid() const { return 1; }

  void operator()(Shared& shared) const {
    if (thread() == 0) shared = 7;
    if (thread() < threads_at_barrier) __syncthreads();
    if (thread() == kThreads - 1) *received = shared;
  }
};

float relay(int threads_at_barrier, bool in_reverse) {
  stand_in::in_reverse = in_reverse;
  float received = 0;
  Device::open<Relay>().launch(Relay{threads_at_barrier, &received});
  return received;
}

TEST_CASE("the stand-in shows a barrier that is missing, or that some threads miss") {
  CHECK(relay(0, false) == 7);
  CHECK(std::isnan(relay(0, true)));
  CHECK_THROWS_WITH(relay(5, false), test::mentions("missed a barrier"));
  CHECK_THROWS_WITH(relay(kLanes, true), test::mentions("missed a barrier"));
  CHECK(relay(kThreads, false) == 7);
  CHECK(relay(kThreads, true) == 7);
}

}  // namespace
}  // namespace recto::cuda
