#pragma once

#include <string>
#include <vector>

#include "recto/api/options.h"

// The groups of options that several commands have. arguments.cpp fills them in.
namespace recto::cli {

enum ExitStatus { kAllRead = 0, kSomeFailed = 1, kCouldNotRun = 2 };

inline constexpr const char* kRawHelp =
    "Take the image as it is: no cropping, scaling or inverting";

struct EngineOptions : ComputeOptions {
  std::string model;  // empty for the shipped one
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
