// Plays a block's threads as fibres, each with a stack of its own.
#include <cuda_runtime.h>
#include <sanitizer/asan_interface.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <mutex>

namespace {

constexpr int kLanes = 32;
constexpr int kMostThreads = 256;
constexpr std::size_t kMostSharedBytes = 48 << 10;
constexpr unsigned kMostBlocksDown = 65535;

}  // namespace

float4 shared_memory[kMostSharedBytes / sizeof(float4)];

namespace stand_in {
namespace {

enum class Stop { kShuffle, kBarrier, kEnd, kDisagreement };

using Place = void* [5];

struct Fibre {
  Place place;
  Stop stop;
  // Two in turn, as a lane offers its next value before later lanes have taken its last.
  std::uint32_t offers[2];
  int shuffles;
  char stack[(64 << 10) + 64];
};

Fibre fibres[kMostThreads];
Place scheduler;
const std::function<void()>* current_kernel = nullptr;

// swapcontext() makes a system call, and a test switches a hundred million times.
[[gnu::noipa, gnu::no_sanitize_address]] void jump(Place to) {
  __builtin_longjmp(to, 1);
}

[[gnu::noipa, gnu::no_sanitize_address]] void switch_places(Place from, Place to) {
  if (__builtin_setjmp(from) == 0) jump(to);
}

void pause_at(Stop stop) {
  Fibre& fibre = fibres[threadIdx.x];
  fibre.stop = stop;
  switch_places(fibre.place, scheduler);
}

void serve() {
  for (;;) {
    pause_at(Stop::kEnd);
    (*current_kernel)();
  }
}

// Leaves a fibre waiting for a kernel.
[[gnu::noipa, gnu::no_sanitize_address]] void start(int thread) {
  static ucontext_t context;
  ASAN_UNPOISON_MEMORY_REGION(fibres[thread].stack, sizeof(Fibre::stack));
  getcontext(&context);
  context.uc_stack = {
      .ss_sp = fibres[thread].stack, .ss_flags = 0, .ss_size = sizeof(Fibre::stack)};
  makecontext(&context, serve, 0);
  threadIdx.x = thread;
  if (__builtin_setjmp(scheduler) == 0) setcontext(&context);
}

unsigned in_order(unsigned index, unsigned count) {
  return in_reverse ? count - 1 - index : index;
}

// Runs members 0 to count - 1, which must all stop for the same reason.
template <class Run>
Stop run_each(int count, Run run) {
  const Stop stop = run(in_order(0, count));
  for (int i = 1; i < count; ++i) {
    if (run(in_order(i, count)) != stop) return Stop::kDisagreement;
  }
  return stop;
}

// A shuffle holds up its own warp alone.
Stop run_warp(int warp) {
  Stop stop = Stop::kShuffle;
  while (stop == Stop::kShuffle) {
    stop = run_each(kLanes, [warp](int lane) {
      threadIdx.x = warp * kLanes + lane;
      switch_places(scheduler, fibres[threadIdx.x].place);
      return fibres[threadIdx.x].stop;
    });
  }
  return stop;
}

}  // namespace

std::uint32_t shuffle(std::uint32_t value, int lane_mask) {
  Fibre& fibre = fibres[threadIdx.x];
  const int turn = fibre.shuffles ^= 1;
  fibre.offers[turn] = value;
  pause_at(Stop::kShuffle);
  return fibres[threadIdx.x ^ lane_mask].offers[turn];
}

cudaError_t run_grid(const cudaLaunchConfig_t& config, const std::function<void()>& kernel) {
  const dim3 grid = config.gridDim;
  const unsigned blocks = grid.x * grid.y * grid.z;
  const int threads = static_cast<int>(config.blockDim.x);
  if (blocks == 0 || grid.y > kMostBlocksDown || grid.z > kMostBlocksDown ||
      threads > kMostThreads || threads % kLanes != 0 ||
      config.dynamicSmemBytes > kMostSharedBytes) {
    return cudaErrorInvalidValue;
  }

  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  deepest_grid = std::max(deepest_grid, grid.z);
  static bool are_waiting = false;
  for (int thread = 0; thread < kMostThreads && !are_waiting; ++thread) {
    fibres[thread].shuffles = 0;
    start(thread);
  }
  are_waiting = true;
  current_kernel = &kernel;
  ASAN_POISON_MEMORY_REGION(shared_memory, kMostSharedBytes);
  ASAN_UNPOISON_MEMORY_REGION(shared_memory, config.dynamicSmemBytes);
  for (unsigned i = 0; i < blocks && are_waiting; ++i) {
    const unsigned block = in_order(i, blocks);
    blockIdx = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
    std::memset(shared_memory, 0xff, config.dynamicSmemBytes);
    Stop stop = Stop::kBarrier;
    while (stop == Stop::kBarrier) stop = run_each(threads / kLanes, run_warp);
    are_waiting = stop == Stop::kEnd;
  }
  current_kernel = nullptr;
  return are_waiting ? cudaSuccess : cudaErrorBarrier;
}

}  // namespace stand_in

void __syncthreads() {
  stand_in::pause_at(stand_in::Stop::kBarrier);
}
