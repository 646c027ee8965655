#include "recto/tensor/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <new>

namespace recto {

// Huge pages spare the TLB when large weights are streamed. In a virtual machine the first touch of
// one can take milliseconds, which a small buffer would never win back.
Buffer allocate_on_host(std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  const std::size_t bytes = (count + kCacheLine) * sizeof(float);
  const bool is_huge = bytes >= 4 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, is_huge ? kHugePage : kCacheLine * sizeof(float), bytes) != 0) {
    throw std::bad_alloc();
  }
#ifdef MADV_HUGEPAGE
  if (is_huge) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
  return {static_cast<float*>(memory), [](float* floats) { std::free(floats); }};
}

// Freeing would not do: malloc keeps what a thread frees, for that thread.
void discard_on_host(std::span<float> memory) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* first = memory.data();
  std::size_t bytes = memory.size_bytes();
  if (std::align(page, page, first, bytes) != nullptr) {
    madvise(first, bytes / page * page, MADV_DONTNEED);
  }
}

}  // namespace recto
