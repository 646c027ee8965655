#pragma once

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

// Images of different sizes are read together, to the bits that each gives alone.
void check_batched_reading(const Backend& backend);

}  // namespace recto::test
