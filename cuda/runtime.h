#pragma once

// Every call of the CUDA runtime. Each thread of the host has a stream of its own.
#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>

#include "recto/cuda/cuda.h"
#include "recto/cuda/kernels/block.h"
#include "recto/tensor/backend.h"

namespace recto::cuda {

inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  const char* advice =
      status == cudaErrorMemoryAllocation ? " (try fewer threads, or free the GPU's memory)" : "";
  throw GpuError(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(status) + advice);
}

inline void wait_for_stream() {
  check(cudaStreamSynchronize(cudaStreamPerThread), "finish its work");
}

// Freeing waits for the device. It fails only after a fault that the next checked call reports.
inline Buffer allocate_floats(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(float)), "allocate memory");
  return {static_cast<float*>(memory), cudaFree};
}

// It waits, so that weights which one thread has uploaded are there for every other.
inline void copy_floats(const float* from, float* to, std::size_t count, cudaMemcpyKind kind) {
  if (count > 0) {
    check(cudaMemcpyAsync(to, from, count * sizeof(float), kind, cudaStreamPerThread), "copy");
  }
  wait_for_stream();
}

// Host memory that kernels reach directly, which for a few bytes is quicker than a copy.
template <class Value>
class Mailbox {
 public:
  Value* with_room_for(std::size_t count) {
    if (count > capacity_) {
      void* memory = nullptr;
      check(cudaMallocHost(&memory, 2 * count * sizeof(Value)), "allocate host memory");
      memory_.reset(memory);
      capacity_ = 2 * count;
    }
    return static_cast<Value*>(memory_.get());
  }

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFreeHost};
  std::size_t capacity_ = 0;
};

// From sm_90 on, a kernel is set up while the one before it runs, and waits here for its results.
template <class Kernel>
__global__ void __launch_bounds__(kThreads) run(const __grid_constant__ Kernel kernel) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  kernel(*reinterpret_cast<typename Kernel::Shared*>(shared_memory));
}

class Device {
 public:
  // Throws unless the GPU can run `Kernel`, which stands for them all.
  template <class Kernel>
  static Device open() {
    int driver = 0;
    check(cudaDriverGetVersion(&driver), "start");
    if (driver == 0) throw std::runtime_error("CUDA cannot start: no NVIDIA driver is installed");
    Device device;
    check(cudaDeviceGetAttribute(&device.processors_, cudaDevAttrMultiProcessorCount, 0), "start");
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, run<Kernel>), "run this build's kernels on this GPU");
    device.overlaps_launches_ = attributes.ptxVersion >= 90;
    return device;
  }

  int processors() const { return processors_; }

  template <class Kernel>
  void launch(const Kernel& kernel) const {
    cudaLaunchAttribute overlap{};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{.gridDim = kernel.grid(),
                                    .blockDim = dim3(kThreads),
                                    .dynamicSmemBytes = sizeof(typename Kernel::Shared),
                                    .stream = cudaStreamPerThread,
                                    .attrs = &overlap,
                                    .numAttrs = overlaps_launches_ ? 1U : 0U};
    check(cudaLaunchKernelEx(&config, run<Kernel>, kernel), "launch a kernel");
  }

 private:
  int processors_ = 0;
  bool overlaps_launches_ = false;
};

}  // namespace recto::cuda
