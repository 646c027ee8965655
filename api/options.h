#pragma once

#include <string>

#include "recto/tensor/thread_count.h"

namespace recto {

// Where and how a model runs. The values are those of the program's options of the same names.
struct ComputeOptions {
  std::string device = "cpu";
  std::string isa = "auto";
  std::string precision{};  // empty for the model file's
  int threads = default_thread_count();
  int batch = 1;
  bool profile = false;

  bool uses_gpu() const { return device == "cuda"; }
};

}  // namespace recto
