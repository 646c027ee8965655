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

void HostBackend::gather_rows(Workspace& workspace, const Tensor& table,
                              std::span<const int> indices, const Tensor& output) const {
  const Stopwatch stopwatch = workspace.time("gather_rows");
  for (int row = 0; row < output.rows(); ++row) {
    std::copy_n(table.row(indices[row]), table.channels, output.row(row));
  }
}

}  // namespace recto
