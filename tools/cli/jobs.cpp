#include "jobs.h"

#include <cstdio>
#include <iostream>

#include "recto/api/record.h"

namespace recto::cli {

std::filesystem::path shipped_model(std::string_view task) {
  const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const std::string name = std::string(task) + ".recto";
  const auto in_build_tree = folder / "weights" / name;
  if (std::filesystem::exists(in_build_tree)) return std::filesystem::canonical(in_build_tree);
  return (folder / RECTO_WEIGHTS_FROM_PROGRAM / name).lexically_normal();
}

std::filesystem::path chosen_model(const EngineOptions& options, std::string_view task) {
  if (!options.model.empty()) return options.model;
  std::filesystem::path path = shipped_model(task);
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error("the shipped " + std::string(task) + " model is not at " +
                             path.string() + ": put it there, or name a model with --model");
  }
  return path;
}

void complain(const std::string& message) {
  std::fprintf(stderr, "recto: %s\n", printable(message).c_str());
}

void complain_of_row(const std::string& table, const LabelRow& row, const std::string& cause) {
  complain(row_location(table, row) + ": " + row.name + ": " + cause);
}

void print_profile(const Runner& runner, const Profile& profile) {
  if (runner.options().profile) recto::print_profile(profile, std::cerr);
}

}  // namespace recto::cli
