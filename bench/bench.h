#pragma once

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <string>

#include "recto/tensor/cpu.h"

namespace recto {

struct BenchOptions {
  std::string filter;  // only the cases whose name contains this
  std::string op;      // with `shape`, one case of the user's own instead of the table
  std::string shape;
  bool json = false;     // JSON Lines instead of a table
  bool profile = false;  // after each row, where its time went
  bool check = true;     // against the reference, which takes longer than the timing
  Isa isa = best_isa();
  Precision precision = Precision::kFp32;
  const Backend* gpu = nullptr;  // if given, it is timed in place of the CPU
  // The shipped model of a task, whose sizes the "compact" cases have.
  std::function<std::filesystem::path(std::string_view)> model_file{};
  int threads = 1;
  double seconds = 0.2;  // spent timing each case
};

// Each operation's name and the form of its shape, a line for each, for --help.
std::string bench_operations();

// Times the cases and writes a row for each as it ends. Returns whether every one agreed with the
// reference. Throws on an unknown operation, a malformed shape or a filter that matches nothing.
bool run_bench(const BenchOptions& options, std::ostream& out);

}  // namespace recto
