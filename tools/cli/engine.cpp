#include "engine.h"

#include <unistd.h>

#include <cstdio>
#include <iostream>

#include "progress.h"
#include "recto/cuda/cuda.h"
#include "recto/io/record.h"
#include "recto/models/field.h"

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

Precision choose_precision(const EngineOptions& options, const ModelFile& file) {
  if (!options.precision.empty()) return parse_precision(options.precision);
  if (options.uses_gpu()) return Precision::kFp32;
  const Field header(file.header());
  const bool is_int8 = header.has("precision") && header["precision"].choice({"fp32", "int8"}) == 1;
  return is_int8 ? Precision::kInt8 : Precision::kFp32;
}

double files_done_after(const Page& page) {
  const bool in_book = page.number > 0 && page.error.empty();
  return static_cast<double>(page.file_index) +
         (in_book ? static_cast<double>(page.number) / page.document->page_count() : 1);
}

Image decode(const Page& page, const DecodeOptions& options, Profile* profile) {
  const Stopwatch stopwatch(profile, "image decoding", 0);
  return page.read(options);
}

}  // namespace

std::filesystem::path shipped_model(const std::string& task) {
  const auto folder = std::filesystem::canonical("/proc/self/exe").parent_path();
  const auto in_build_tree = folder / "weights" / (task + ".recto");
  if (std::filesystem::exists(in_build_tree)) return std::filesystem::canonical(in_build_tree);
  return (folder / RECTO_WEIGHTS_FROM_PROGRAM / (task + ".recto")).lexically_normal();
}

std::unique_ptr<Backend> open_gpu(const EngineOptions& options) {
  if (options.precision == "int8") throw std::runtime_error("--device cuda computes in fp32 only");
  if (options.isa != "auto") throw std::runtime_error("--isa is for --device cpu");
  return make_cuda_backend(options.profile ? Pace::kWait : Pace::kQueue);
}

void complain(const std::string& message) {
  std::fprintf(stderr, "recto: %s\n", printable(message).c_str());
}

void complain_of_page(const Page& page, const std::string& cause) {
  complain(page.path + (page.number > 0 ? ", page " + std::to_string(page.number) : "") + ": " +
           cause);
}

void complain_of_row(const std::string& table, const LabelRow& row, const std::string& cause) {
  complain(row_location(table, row) + ": " + row.name + ": " + cause);
}

void refuse_to_replace(const std::string& path, bool force) {
  if (!force && std::filesystem::exists(path)) {
    throw std::runtime_error(path + " exists: add --force to replace it");
  }
}

Engine::Engine(const EngineOptions& options, const std::string& task)
    : options_(options),
      path_(choose_model(options.model, task)),
      file_(ModelFile::open(path_)),
      precision_(about_file(path_, [&] { return choose_precision(options, file_); })),
      backend_(options.uses_gpu() ? open_gpu(options)
                                  : make_cpu_backend(parse_isa(options.isa), precision_)) {
  if (!task.empty() && file_.task() != task) {
    throw std::runtime_error(path_.string() + " is a " + file_.task() + " model, not a " + task +
                             " model");
  }
}

int Engine::for_each_page(const PageSource& pages, const PageWork& work) const {
  Progress progress(pages.count_files);
  const bool output_shares_terminal = ::isatty(STDOUT_FILENO) != 0;
  Profile total_profile;
  int failures = 0;

  const auto attempt = [&](Context& context, const Page& page, Profile* profile) -> Delivery {
    try {
      return work.read(context, page, decode(page, work.decoding, profile));
    } catch (const std::exception& error) {
      // Deliveries may wait long, and must not keep files open.
      return [&, name = Page{page.path, page.number, page.file_index, nullptr, cause_of(error)}] {
        ++failures;
        progress.hide();
        work.fail(name, name.error);
      };
    }
  };
  const auto process = [&](Context& context, const Page& page) -> Delivery {
    Profile profile;
    context.record_in(options_.profile ? &profile : nullptr);
    const Delivery delivery = attempt(context, page, options_.profile ? &profile : nullptr);
    context.record_in(nullptr);
    return [&, delivery, profile, files_done = files_done_after(page)] {
      if (output_shares_terminal) progress.hide();
      delivery();
      progress.show(files_done);
      for (const auto& [operation, cost] : profile) total_profile[operation] += cost;
    };
  };
  run_in_order(backend(), options_.threads, options_.batch, [&]() -> Task {
    std::optional<Page> page = pages.next();
    if (!page) return {};
    return [&, page = std::move(*page)](Context& context) { return process(context, page); };
  });
  progress.hide();
  if (options_.profile) print_profile(total_profile, std::cerr);
  return failures;
}

}  // namespace recto::cli
