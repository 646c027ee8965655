#pragma once

#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "recto/io/array.h"
#include "recto/tensor/backend.h"
#include "recto/tensor/workspace.h"

namespace recto {

// What a network showed in its pass over one image: each name's arrays, in order. An array is
// [height, width, channels], or [count] for plain values.
using Activations = std::map<std::string_view, std::vector<Array>>;

// All that changes during a forward pass. Networks are immutable and shared; each worker has a
// Context, on the backend that the network was loaded with. `threads` never changes a result.
class Context : public Workspace {
 public:
  explicit Context(const Backend& backend, int threads = 1)
      : Workspace(backend, threads), backend_(backend) {}

  const Backend& backend() const { return backend_; }

  // `values` are those of one image after the other.
  Batch upload(std::span<const Shape> shapes, std::span<const float> values);
  Batch upload(const Shape& shape, std::span<const float> values) {
    return upload({&shape, 1}, values);
  }
  std::vector<float> download(const Tensor& tensor) const;

  // Runs `work`, and gives what was shown under these names in each pass that it made.
  std::vector<Activations> watch(std::span<const std::string_view> names,
                                 const std::function<void()>& work);

  // For networks. These do nothing unless somebody watches.

  // Numbers a pass for each image of a new batch, and gives the first number.
  int begin_passes(std::size_t images);
  // For the newest batch.
  void show(std::string_view name, Images images);
  void show(int pass, std::string_view name, const Tensor& tensor);
  template <class Values, class Project = std::identity>
  void show_values(int pass, std::string_view name, const Values& values, Project project = {}) {
    if (Array* array = add_array(pass, name)) {
      for (const auto& value : values) array->values.push_back(std::invoke(project, value));
      array->shape = {static_cast<int>(array->values.size())};
    }
  }

 private:
  // Null unless the name is watched.
  Array* add_array(int pass, std::string_view name);

  const Backend& backend_;
  std::span<const std::string_view> watched_;
  std::vector<Activations> passes_;
};

}  // namespace recto
