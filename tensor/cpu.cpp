#include "recto/tensor/cpu.h"

#ifdef RECTO_HAS_NEON
#include <sys/auxv.h>
#endif

#include <array>
#include <stdexcept>
#include <string>

#include "recto/tensor/cpu_backend.h"

namespace recto {
namespace {

constexpr std::array kAllIsas = {Isa::kScalar, Isa::kAvx2, Isa::kAvx512, Isa::kNeon};

// Null unless this build has the kernels, and both the CPU and the operating system can run them.
const Kernels* find_kernels(Isa isa) {
#ifdef RECTO_HAS_AVX2
  if (isa == Isa::kAvx2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return &avx2::kKernels;
  }
#endif
#ifdef RECTO_HAS_AVX512
  if (isa == Isa::kAvx512 && __builtin_cpu_supports("avx512f") &&
      __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) {
    return &avx512::kKernels;
  }
#endif
#ifdef RECTO_HAS_NEON
  if (isa == Isa::kNeon) return &neon::kKernels;
#endif
  return isa == Isa::kScalar ? &scalar::kKernels : nullptr;
}

[[noreturn]] void refuse(std::string_view name) {
  std::string message(name);
  message += " is not an instruction set of this machine; choose from auto";
  for (const Isa isa : supported_isas()) message.append(", ").append(isa_name(isa));
  throw std::runtime_error(message);
}

const Kernels& kernels_for(Isa isa) {
  const Kernels* kernels = find_kernels(isa);
  if (kernels == nullptr) refuse(isa_name(isa));
  return *kernels;
}

// Early CPUs with AVX-512 or NEON have no dot product, and fall back on slower kernels.
const IntegerKernels& integer_kernels_for([[maybe_unused]] Isa isa) {
#ifdef RECTO_HAS_AVX512
  if (isa == Isa::kAvx512 && __builtin_cpu_supports("avx512vnni")) return avx512::kIntegerKernels;
#endif
#ifdef RECTO_HAS_AVX2
  if (isa != Isa::kScalar) return avx2::kIntegerKernels;
#endif
#ifdef RECTO_HAS_NEON
  if (isa == Isa::kNeon && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0) return neon::kIntegerKernels;
#endif
  return scalar::kIntegerKernels;
}

}  // namespace

std::string_view isa_name(Isa isa) {
  constexpr std::array<std::string_view, kAllIsas.size()> kNames = {"scalar", "avx2", "avx512",
                                                                    "neon"};
  return kNames.at(static_cast<std::size_t>(isa));
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas;
  for (const Isa isa : kAllIsas) {
    if (find_kernels(isa) != nullptr) isas.push_back(isa);
  }
  return isas;
}

Isa best_isa() {
  return supported_isas().back();
}

Isa parse_isa(std::string_view name) {
  if (name == "auto") return best_isa();
  for (const Isa isa : supported_isas()) {
    if (name == isa_name(isa)) return isa;
  }
  refuse(name);
}

std::string_view precision_name(Precision precision) {
  return precision == Precision::kInt8 ? "int8" : "fp32";
}

Precision parse_precision(std::string_view name) {
  for (const Precision precision : {Precision::kFp32, Precision::kInt8}) {
    if (name == precision_name(precision)) return precision;
  }
  throw std::runtime_error("the precision must be fp32 or int8, not " + std::string(name));
}

std::unique_ptr<Backend> make_cpu_backend(Isa isa, Precision precision) {
  return std::make_unique<CpuBackend>(
      kernels_for(isa), precision == Precision::kInt8 ? &integer_kernels_for(isa) : nullptr);
}

const MicroKernel& micro_kernel_for(Isa isa, Precision precision) {
  const Kernels& kernels = kernels_for(isa);
  return precision == Precision::kInt8 ? integer_kernels_for(isa).multiply : kernels.multiply;
}

}  // namespace recto
