#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "recto/bench/random.h"
#include "recto/nn/context.h"

namespace recto::bench {

class Trial;

// Those of a case, for each image of its batch.
struct Sizes {
  std::vector<std::vector<int>> images;
  std::filesystem::path hvt_file;

  int operator[](std::size_t index) const { return images.front()[index]; }
  template <class ShapeOf>
  std::vector<Tensor> shapes(const ShapeOf& shape_of) const {
    std::vector<Tensor> each;
    for (const std::vector<int>& sizes : images) each.push_back({shape_of(sizes)});
    return each;
  }
};

using Step = std::function<void()>;

// Something to test and to time: one of the backend's operations, or a whole network.
struct Operation {
  std::string_view name;
  std::string_view form;  // of its shape: sizes with an "x" between them
  // Makes the inputs, and returns what runs the operation on them once.
  Step (*prepare)(Trial& trial, const Sizes& sizes);
  int image_sizes = 0;  // how many of the first sizes may differ within a batch
};

// Each of an operation's outputs.
using Outputs = std::vector<std::vector<float>>;

// The largest difference in any output, as a share of that output's largest expected magnitude.
double relative_error(const Outputs& actual, const Outputs& expected);
std::uint64_t checksum(const Outputs& outputs);

// One operation with its seeded inputs, which are the same on every backend.
class Trial {
 public:
  Trial(const Backend& backend, int threads) : context_(backend, threads) {}

  Context& context() { return context_; }
  const Backend& backend() const { return context_.backend(); }
  Random& random() { return random_; }

  // These live as long as the trial. An output starts out random too, as some are updated.
  Tensor input(const Shape& shape, float scale = 1);
  Tensor output(const Shape& shape);
  // The same for images, whose data is filled in.
  std::vector<Tensor> input(std::vector<Tensor> images, float scale = 1);
  std::vector<Tensor> output(std::vector<Tensor> images);
  const Filter& filter(const FilterShape& shape);
  // For what an operation hands to the host.
  std::vector<float>& host_output() { return host_outputs_.emplace_back(); }

  // Gives each output its first values again, so that the next run should repeat the first.
  void rewind() const;
  // Throws if anything was written just before or after an output.
  Outputs outputs() const;

 private:
  Context context_;
  Random random_{1};
  std::vector<Parameter> inputs_;
  std::vector<Parameter> guarded_outputs_;
  std::vector<std::vector<float>> first_values_;  // of those
  std::vector<std::unique_ptr<Filter>> filters_;
  std::deque<std::vector<float>> host_outputs_;
};

}  // namespace recto::bench
