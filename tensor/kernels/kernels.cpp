// Compiled once for each instruction set; simd.h says which.
#include "recto/tensor/kernels/kernels.h"

#include "recto/tensor/kernels/multiply.h"
#include "recto/tensor/kernels/rowwise.h"
#include "recto/tensor/kernels/spatial.h"
#include "recto/tensor/kernels/winograd.h"

namespace recto::RECTO_ISA {

const Kernels kKernels = {
    .multiply = micro_kernel<FloatArithmetic>(),
    .winograd_filter = winograd_filter,
    .winograd = {winograd_input, micro_kernel<FloatArithmetic>(), winograd_output},
    .depthwise_line = depthwise_line,
    .max_of_region = max_of_region,
    .mean_of_rows = mean_of_rows,
    .layer_norm = layer_norm,
    .softmax = softmax,
    .sum_of_exponentials = sum_of_exponentials,
    .coverage_scores = coverage_scores,
    .lstm_cell = lstm_cell,
};

}  // namespace recto::RECTO_ISA
