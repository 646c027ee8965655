#include "recto/tensor/cpu.h"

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

const Kernels& kernels_for(Isa isa) {
  const Kernels* kernels = find_kernels(isa);
  if (kernels == nullptr) refuse(isa_name(isa));
  return *kernels;
}

std::unique_ptr<Backend> make_cpu_backend(Isa isa) {
  return std::make_unique<CpuBackend>(isa_name(isa), kernels_for(isa));
}

}  // namespace recto
