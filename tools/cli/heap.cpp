#include "heap.h"

#include <malloc.h>

#include "recto/tensor/memory.h"

namespace recto::cli {

void prepare_heap() {
#ifdef __GLIBC__
  // These are the most that glibc would raise them to by itself.
  constexpr int kLargestFromHeap = 32 << 20;
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestFromHeap);
  // Freed at once and untouched, it leaves the heap grown and marked for huge pages.
  allocate_on_host(kLargestFromHeap * 3 / 4 / sizeof(float));
#endif
}

}  // namespace recto::cli
