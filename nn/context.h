#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "recto/io/array.h"
#include "recto/tensor/backend.h"
#include "recto/tensor/workspace.h"

namespace recto {

// A copy of something that a network computed on the way to its result.
struct Sight {
  std::string_view name;
  Array array;  // [height, width, channels], or [count] for indices
};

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

  // What the networks show is added to `sights`, in order, until this is called with null.
  void watch(std::vector<Sight>* sights) { sights_ = sights; }
  // These do nothing unless somebody watches. `name` is a literal.
  void show(std::string_view name, const Tensor& tensor) const;
  void show(std::string_view name, std::span<const int> indices) const;

 private:
  const Backend& backend_;
  std::vector<Sight>* sights_ = nullptr;
};

}  // namespace recto
