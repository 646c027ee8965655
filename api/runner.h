#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "recto/api/options.h"
#include "recto/api/pages.h"
#include "recto/api/workers.h"
#include "recto/io/file.h"
#include "recto/io/model_file.h"
#include "recto/tensor/cpu.h"

namespace recto {

// Throws if there is no GPU, or if the options ask for what only a CPU has.
std::unique_ptr<Backend> open_gpu(const ComputeOptions& options);

// What is done with each page.
struct PageWork {
  DecodeOptions decoding;
  // On any worker. An exception fails this page alone, unless it is a fault of the machine.
  std::function<Delivery(Context&, const Page&, const Image&)> read;
  // In place of that delivery, for a page that failed.
  std::function<void(const Page&, const std::string& cause)> fail;
};

// Makes a delivery, and is told how many files are done with it. Part of a book is part of a file.
using Courier = std::function<void(const Delivery&, double files_done)>;

// A model file, a backend and workers: what the program, the C++ API and Python all run on.
class Runner {
 public:
  // Throws unless the model is for `task`.
  Runner(std::filesystem::path model, const std::string& task, const ComputeOptions& options);

  const ComputeOptions& options() const { return options_; }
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

  // Delivers in the order of the input. At a fault of the machine it throws a MachineError, once
  // the pages before it are delivered. The profile is empty unless the options ask for one.
  Profile run(const PageSource& pages, const PageWork& work, const Courier& courier = {}) const;

 private:
  Workers workers() const;

  ComputeOptions options_;
  std::filesystem::path path_;
  ModelFile file_;
  Precision precision_;
  std::shared_ptr<Backend> backend_;
};

}  // namespace recto
