#pragma once

#include <span>

#include "recto/io/array.h"
#include "recto/tensor/backend.h"
#include "recto/tensor/workspace.h"

namespace recto {

// All that changes during a forward pass. Networks are immutable and shared; each worker has a
// Context, on the backend that the network was loaded with. `threads` never changes a result.
class Context : public Workspace {
 public:
  explicit Context(const Backend& backend, int threads = 1)
      : Workspace(backend, threads), backend_(backend) {}

  const Backend& backend() const { return backend_; }

  Temporary upload(const Shape& shape, std::span<const float> values);
  // `shape` is what the array is to be called, and must hold as many values as the tensor.
  Array download(const Tensor& tensor, Extents shape) const;

 private:
  const Backend& backend_;
};

}  // namespace recto
