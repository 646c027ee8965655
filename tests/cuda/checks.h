#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "recto/bench/cases.h"
#include "recto/tensor/backend.h"

// What the CUDA backend must pass, on the stand-in and on a GPU alike.
namespace recto::test {

// The CPU kernels' table, and the shapes that only these kernels find awkward.
std::vector<bench::Case> cuda_edge_cases();

// These two give the largest error.
double check_cases(const Backend& backend, const std::vector<bench::Case>& cases);
float check_reference_trace(const Backend& backend, const std::string& folder);

void check_odd_inputs(const Backend& backend);

// Four threads trace two images in batches of two, to the bits that each gives alone.
void check_batched_traces();

// Every kernel, on two images of different sizes.
std::vector<bench::Case> batch_cases();
// Runs each case on a thread and a backend of its own, and requires the bits that it gives alone.
void check_together(std::span<const bench::Case> cases,
                    const std::function<std::unique_ptr<Backend>()>& make_backend);

}  // namespace recto::test
