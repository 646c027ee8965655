#include "recto/tensor/memory.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace recto {

Buffer allocate_on_host(std::size_t count) {
  // Huge pages are far quicker to fault in, and spare the TLB when weights are streamed.
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t bytes = (count + kCacheLine) * sizeof(float);
  const std::size_t alignment = bytes >= kHugePage ? kHugePage : kCacheLine * sizeof(float);
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, bytes) != 0) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return {static_cast<float*>(memory), [](float* floats) { std::free(floats); }};
}

Buffer WeightPool::allocate(std::size_t count) {
  constexpr std::size_t kBlockSize = std::size_t{8} << 20;
  if (count > kBlockSize / 4) return allocate_on_host(count);

  const std::lock_guard lock(mutex_);
  if (block_ == nullptr || used_ + count > kBlockSize) {
    block_ = allocate_on_host(kBlockSize);
    used_ = 0;
  }
  float* memory = block_.get() + used_;
  used_ += round_up(static_cast<int>(count), kCacheLine);
  return {memory, [block = block_](float* /*memory*/) mutable { block.reset(); }};
}

}  // namespace recto
