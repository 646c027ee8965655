#include "recto/nn/context.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace recto {

Batch Context::upload(std::span<const Shape> shapes, std::span<const float> values) {
  Batch batch = take_batch(shapes.size(), [&](std::size_t i) { return shapes[i]; });
  if (values.size() != batch.size()) throw std::invalid_argument("values do not fill their shape");
  backend_.upload(values, batch);
  return batch;
}

std::vector<float> Context::download(const Tensor& tensor) const {
  std::vector<float> values(tensor.size());
  backend_.download(tensor, values);
  return values;
}

std::vector<Activations> Context::watch(std::span<const std::string_view> names,
                                        const std::function<void()>& work) {
  passes_.clear();
  watched_ = names;
  try {
    work();
  } catch (...) {
    watched_ = {};
    throw;
  }
  watched_ = {};
  return std::exchange(passes_, {});
}

int Context::begin_passes(std::size_t images) {
  const std::size_t first = passes_.size();
  if (!watched_.empty()) passes_.resize(first + images);
  return static_cast<int>(first);
}

void Context::show(std::string_view name, Images images) {
  int pass = static_cast<int>(std::ssize(passes_) - std::ssize(images));
  for (const Tensor& image : images) show(pass++, name, image);
}

void Context::show(int pass, std::string_view name, const Tensor& tensor) {
  if (Array* array = add_array(pass, name)) {
    *array = {{tensor.height, tensor.width, tensor.channels}, download(tensor)};
  }
}

Array* Context::add_array(int pass, std::string_view name) {
  const auto found = std::ranges::find(watched_, name);
  return found == watched_.end() ? nullptr : &passes_.at(pass)[*found].emplace_back();
}

}  // namespace recto
