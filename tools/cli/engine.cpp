#include "engine.h"

#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "progress.h"
#include "recto/io/record.h"

namespace recto::cli {
namespace {

std::filesystem::path choose_model(const std::string& given, const std::string& task) {
  if (!given.empty()) return given;
  std::filesystem::path path = shipped_model(task);
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error("the shipped " + task + " model is not at " + path.string() +
                             ": put it there, or name a model with --model");
  }
  return path;
}

}  // namespace

std::filesystem::path shipped_model(const std::string& task) {
  const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const auto in_build_tree = folder / "weights" / (task + ".recto");
  if (std::filesystem::exists(in_build_tree)) return std::filesystem::canonical(in_build_tree);
  return (folder / RECTO_WEIGHTS_FROM_PROGRAM / (task + ".recto")).lexically_normal();
}

void complain(const std::string& message) {
  std::fprintf(stderr, "recto: %s\n", printable(message).c_str());
}

void complain_of_page(const Page& page, const std::string& cause) {
  complain(page_location(page) + ": " + cause);
}

void complain_of_row(const std::string& table, const LabelRow& row, const std::string& cause) {
  complain(row_location(table, row) + ": " + row.name + ": " + cause);
}

Engine::Engine(const EngineOptions& options, const std::string& task)
    : Runner(choose_model(options.model, task), task, options) {}

int Engine::for_each_page(const PageSource& pages, const PageWork& work) const {
  Progress progress(pages.count_files);
  const bool output_shares_terminal = ::isatty(STDOUT_FILENO) != 0;
  int failures = 0;

  PageWork counted = work;
  counted.fail = [&](const Page& page, const std::string& cause) {
    ++failures;
    progress.hide();
    work.fail(page, cause);
  };
  const Profile profile = run(pages, counted, [&](const Delivery& delivery, double files_done) {
    if (output_shares_terminal) progress.hide();
    delivery();
    progress.show(files_done);
  });
  progress.hide();
  if (options().profile) print_profile(profile, std::cerr);
  return failures;
}

}  // namespace recto::cli
