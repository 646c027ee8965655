#include "recto/tensor/host_backend.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "recto/tensor/workspace.h"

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

void HostBackend::upload(std::span<const float> values, const Tensor& target) const {
  std::copy(values.begin(), values.end(), target.data);
}

void HostBackend::download(const Tensor& source, std::span<float> values) const {
  std::copy_n(source.data, values.size(), values.begin());
}

void HostBackend::gather_rows(Workspace& workspace, const Tensor& table,
                              std::span<const int> indices, const Tensor& output) const {
  const Stopwatch stopwatch = workspace.time("gather_rows");
  for (int row = 0; row < output.rows(); ++row) {
    std::copy_n(table.row(indices[row]), table.channels, output.row(row));
  }
}

}  // namespace recto
