#pragma once

#include <string>
#include <vector>

#include "recto/tensor/thread_count.h"

// The groups of options that several commands have. arguments.cpp fills them in.
namespace recto::cli {

enum ExitStatus { kAllRead = 0, kSomeFailed = 1, kCouldNotRun = 2 };

struct EngineOptions {
  std::string model;  // empty for the shipped one
  std::string device = "cpu";
  std::string isa = "auto";
  std::string precision;  // empty for the model file's
  int threads = default_thread_count();
  int batch = 1;
  bool profile = false;

  bool uses_gpu() const { return device == "cuda"; }
};

struct InputOptions {
  std::vector<std::string> paths;
  std::string files_from;
  std::string shard = "0/1";
};

struct OutputOptions {
  bool json = false;
  bool csv = false;
  std::string file;  // empty for standard output
  bool resume = false;
};

}  // namespace recto::cli
