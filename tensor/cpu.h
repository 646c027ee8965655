#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "recto/tensor/backend.h"

namespace recto {

struct MicroKernel;

// An instruction set that the kernels are compiled for. All of them give the same bytes.
enum class Isa { kScalar, kAvx2, kAvx512, kNeon };

std::string_view isa_name(Isa isa);

// Those that this machine runs, slowest first.
std::vector<Isa> supported_isas();
Isa best_isa();

// An instruction set's name, or "auto". Throws on any other, and on one that this machine lacks.
Isa parse_isa(std::string_view name);

// The arithmetic of convolutions and linear layers. Everything else is always in fp32.
enum class Precision { kFp32, kInt8 };

std::string_view precision_name(Precision precision);
Precision parse_precision(std::string_view name);

// These two throw if this machine lacks the instruction set.
std::unique_ptr<Backend> make_cpu_backend(Isa isa = best_isa(),
                                          Precision precision = Precision::kFp32);
const MicroKernel& micro_kernel_for(Isa isa, Precision precision);

}  // namespace recto
