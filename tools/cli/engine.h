#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "options.h"
#include "pages.h"
#include "recto/io/file.h"
#include "recto/io/model_file.h"
#include "recto/tensor/cpu.h"
#include "workers.h"

namespace recto::cli {

// Where the shipped model for a task is, relative to the program. It may be missing.
std::filesystem::path shipped_model(const std::string& task);

// Throws if there is no GPU, or if the options ask for what only a CPU has.
std::unique_ptr<Backend> open_gpu(const EngineOptions& options);

// "recto: MESSAGE" on standard error.
void complain(const std::string& message);

void complain_of_page(const Page& page, const std::string& cause);
void complain_of_row(const std::string& table, const LabelRow& row, const std::string& cause);

// Throws if `path` exists, unless the user gave --force.
void refuse_to_replace(const std::string& path, bool force);

// What a command does with each page.
struct PageWork {
  DecodeOptions decoding;
  // On any worker. An exception fails this page alone.
  std::function<Delivery(Context&, const Page&, const Image&)> read;
  // In place of that delivery, for a page that failed.
  std::function<void(const Page&, const std::string& cause)> fail;
};

// What the options that all model commands share come to: a model file, a backend and workers.
class Engine {
 public:
  // Throws unless the model is for `task`. An empty task takes any.
  Engine(const EngineOptions& options, const std::string& task);

  const ModelFile& file() const { return file_; }
  const std::filesystem::path& path() const { return path_; }
  Precision precision() const { return precision_; }
  const std::string& device() const { return options_.device; }
  Backend& backend() const { return *backend_; }

  // Builds a FormulaReader or a LayoutClassifier, naming the file in any failure.
  template <class Model>
  Model load() const {
    return about_file(path_, [&] { return Model(backend(), file_); });
  }

  // Delivers in the order of the input, under a progress bar. Gives the number of failed pages.
  int for_each_page(const PageSource& pages, const PageWork& work) const;

 private:
  EngineOptions options_;
  std::filesystem::path path_;
  ModelFile file_;
  Precision precision_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace recto::cli
