#include "recto/tensor/host_backend.h"

#include <algorithm>

#include "recto/tensor/workspace.h"

namespace recto {

void HostBackend::upload(std::span<const float> values, const Tensor& target) const {
  std::copy(values.begin(), values.end(), target.data);
}

void HostBackend::download(const Tensor& source, std::span<float> values) const {
  std::copy_n(source.data, values.size(), values.begin());
}

void HostBackend::gather_rows(Workspace& workspace, std::span<const Selection> selections,
                              Images outputs) const {
  const Stopwatch stopwatch = workspace.time("gather_rows");
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor table = selections[i].table.lines();
    float* next = outputs[i].data;
    for (const int line : selections[i].indices) {
      next = std::copy_n(table.row(line), table.channels, next);
    }
  }
}

}  // namespace recto
