#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "recto/bench/trial.h"
#include "recto/tensor/cpu.h"

// One table of cases serves the tests and the benchmark.
namespace recto::bench {

// How far any case may be from the reference, by relative_error(). In int8 that is the noise of
// quantising, which builds up over a whole network.
constexpr double tolerance(Precision precision) {
  return precision == Precision::kInt8 ? 5e-2 : 2e-5;
}

struct Case {
  std::string op;
  std::string shape;
  std::string use{};                 // where a model has this shape
  std::filesystem::path hvt_file{};  // the model whose sizes a "compact" case has

  std::string name() const;
};

std::span<const Operation> backend_operations();
std::span<const Operation> network_operations();

// The models' own shapes, for timing.
std::vector<Case> model_cases();
// Small and awkward shapes, which between them reach every branch of the kernels and the blocking.
std::vector<Case> edge_cases();

// Batches of images that differ in size, for each operation that sees the images.
std::vector<Case> batch_cases();

// Throws on an unknown operation or a malformed shape.
Step prepare(Trial& trial, const Case& which);

// The outputs of one run.
Outputs run_once(const Case& which, const Backend& backend, int threads);

}  // namespace recto::bench
