#pragma once

// Takes the place of NVIDIA's header, so that the source in cuda/ compiles as C++ and runs on the
// CPU. Blocks run one after another. A block's threads take turns, each running until it reaches a
// barrier or a shuffle. Fresh memory holds NaN, and AddressSanitizer guards its ends.
//
// It has only what cuda/ uses. Threads of the host launch one at a time.
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>

#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __shared__

struct dim3 {
  dim3(unsigned across = 1, unsigned down = 1, unsigned deep = 1) : x(across), y(down), z(deep) {}
  unsigned x, y, z;
};
struct alignas(16) float4 {
  float x, y, z, w;
};

inline dim3 threadIdx;
inline dim3 blockIdx;

enum cudaError_t {
  cudaSuccess,
  cudaErrorMemoryAllocation,
  cudaErrorInvalidValue,
  cudaErrorBarrier
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaDeviceAttr { cudaDevAttrMultiProcessorCount };
enum cudaStream_t { cudaStreamPerThread };
enum cudaLaunchAttributeID { cudaLaunchAttributeProgrammaticStreamSerialization };

struct cudaFuncAttributes {
  int ptxVersion;
};
struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  struct {
    int programmaticStreamSerializationAllowed;
  } val;
};
struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

namespace stand_in {

// Of the blocks, the warps and the lanes. A thread that reads what another writes, with no barrier
// between them, reads too early in one order or the other.
inline bool in_reverse = false;

inline unsigned deepest_grid = 0;

cudaError_t run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& kernel);
std::uint32_t shuffle(std::uint32_t value, int lane_mask);

}  // namespace stand_in

void __syncthreads();

template <class Value>
Value __shfl_xor_sync(unsigned /*lanes*/, Value value, int lane_mask) {
  return std::bit_cast<Value>(stand_in::shuffle(std::bit_cast<std::uint32_t>(value), lane_mask));
}

template <class Argument>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Argument),
                               const Argument& argument) {
  return stand_in::run_grid(*config, [&] { kernel(argument); });
}

template <class Argument>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, void (* /*kernel*/)(Argument)) {
  attributes->ptxVersion = 80;
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
