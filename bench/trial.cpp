#include "recto/bench/trial.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace recto::bench {
namespace {

constexpr int kGuard = 4 * kCacheLine;
constexpr float kGuardValue = -12345;

void check_size(double floats) {
  if (floats > Arena::kTensorLimit / 2.0) throw std::runtime_error("the shape is too large");
}

}  // namespace

double relative_error(const Outputs& actual, const Outputs& expected) {
  constexpr double kInfinite = std::numeric_limits<double>::infinity();
  if (actual.size() != expected.size()) return kInfinite;
  double worst = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (actual[i].size() != expected[i].size()) return kInfinite;
    double magnitude = std::numeric_limits<float>::min();
    for (const float value : expected[i]) magnitude = std::max<double>(magnitude, std::abs(value));
    for (std::size_t j = 0; j < expected[i].size(); ++j) {
      const double error = std::abs(double{actual[i][j]} - expected[i][j]) / magnitude;
      if (std::isnan(error)) return kInfinite;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

std::uint64_t checksum(const Outputs& outputs) {
  std::vector<float> all;
  for (const std::vector<float>& output : outputs)
    all.insert(all.end(), output.begin(), output.end());
  return checksum(std::as_bytes(std::span(all)));
}

Tensor Trial::input(const Shape& shape, float scale) {
  check_size(1.0 * shape.height * shape.width * shape.channels);
  return inputs_.emplace_back(backend(), shape, random_.values(shape.size(), scale));
}

Tensor Trial::output(const Shape& shape) {
  check_size(1.0 * shape.height * shape.width * shape.channels);
  std::vector<float> values = random_.values(shape.size(), 1);
  values.insert(values.begin(), kGuard, kGuardValue);
  values.insert(values.end(), kGuard, kGuardValue);
  const Shape flat = Shape::matrix(static_cast<int>(values.size()), 1);
  first_values_.push_back(values);
  return {shape, guarded_outputs_.emplace_back(backend(), flat, values).row(kGuard)};
}

std::vector<Tensor> Trial::input(std::vector<Tensor> images, float scale) {
  lay_out(images, input(matrix_of(images), scale).data);
  return images;
}

std::vector<Tensor> Trial::output(std::vector<Tensor> images) {
  lay_out(images, output(matrix_of(images)).data);
  return images;
}

const Filter& Trial::filter(const FilterShape& shape) {
  const Extent kernel = shape.window.kernel;
  check_size(4.0 * kernel.height * kernel.width * shape.inputs * shape.outputs);
  const std::size_t depth = shape.depth();
  const std::vector<float> weights = random_.values(depth * shape.outputs, weight_scale(depth));
  return *filters_.emplace_back(backend().pack(shape, weights, random_.values(shape.outputs, 1)));
}

void Trial::rewind() const {
  for (std::size_t i = 0; i < first_values_.size(); ++i) {
    backend().upload(first_values_[i], guarded_outputs_[i]);
  }
}

Outputs Trial::outputs() const {
  Outputs result(host_outputs_.begin(), host_outputs_.end());
  for (const Parameter& tensor : guarded_outputs_) {
    const std::vector<float> values = context_.download(tensor);
    if (std::count(values.begin(), values.begin() + kGuard, kGuardValue) != kGuard ||
        std::count(values.end() - kGuard, values.end(), kGuardValue) != kGuard) {
      throw std::logic_error("an operation wrote outside its output");
    }
    result.emplace_back(values.begin() + kGuard, values.end() - kGuard);
  }
  return result;
}

}  // namespace recto::bench
