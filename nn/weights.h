#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "recto/io/array.h"
#include "recto/tensor/backend.h"

namespace recto {

class ModelFile;

// Gives the tensor of this name, or throws if there is none or it has another shape.
using WeightSource = std::function<std::vector<float>(const std::string&, const Extents&)>;

WeightSource weights_in(const ModelFile& file);

// A tensor that lives as long as its layer.
class Parameter : public Tensor {
 public:
  Parameter(const Backend& backend, const Shape& shape);
  Parameter(const Backend& backend, const Shape& shape, std::span<const float> values);

 private:
  Buffer memory_;
};

// One layer's place among a model's tensors: weights["blocks"][0]["mlp"].read("bias", {width}).
class Weights {
 public:
  // The backend must outlive every layer that is loaded from here.
  Weights(WeightSource source, const Backend& backend)
      : source_(std::move(source)), backend_(&backend) {}

  Weights operator[](std::string_view name) const;
  Weights operator[](int index) const { return (*this)[std::to_string(index)]; }

  std::vector<float> read(std::string_view name, const Extents& shape) const;
  Parameter vector(std::string_view name, int size) const;
  // "blocks.0.mlp"
  std::string name() const { return prefix_.substr(0, prefix_.size() - 1); }
  const Backend& backend() const { return *backend_; }

 private:
  WeightSource source_;
  const Backend* backend_;
  std::string prefix_;
};

}  // namespace recto
