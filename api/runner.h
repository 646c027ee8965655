#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include "recto/api/input.h"
#include "recto/api/options.h"
#include "recto/io/model_file.h"
#include "recto/nn/context.h"
#include "recto/tensor/cpu.h"

namespace recto {

// Throws if there is no GPU, or if the options ask for what only a CPU has.
std::unique_ptr<Backend> open_gpu(const ComputeOptions& options);

// What is done with the pages of a batch, on any worker. It may use several models on one device.
// If it throws, each page is tried alone, so that only the page at fault fails.
template <class Result>
struct Job {
  DecodeOptions decoding;
  std::function<std::vector<Result>(Context&, std::span<const Image>)> compute;
};

// What became of one page among many.
template <class Result>
struct Outcome {
  std::size_t input = 0;  // the index of the input that it came from
  std::string path;       // as given or found; empty for an image in memory
  int page = 0;           // from 1, or 0 in a file of one page
  std::string error;      // empty if the page was read
  Result result;
  double inputs_done = 0;  // with this page; part of a book is part of an input
};

// Called in the order of the input, one call at a time, on any thread. If it throws, the run ends.
template <class Result>
using Receiver = std::function<void(const Outcome<Result>&)>;

// A model file, a backend and workers: what every Model runs on.
class Runner {
 public:
  // Throws unless the model is for `task`.
  Runner(const std::filesystem::path& model, std::string_view task, const ComputeOptions& options);

  const ComputeOptions& options() const { return options_; }
  const ModelFile& file() const { return file_; }
  Precision precision() const { return precision_; }
  const Backend& backend() const { return *backend_; }

  // A page that fails does not stop the others. At a fault of the machine it throws a MachineError,
  // once the pages before it are received. The profile is empty unless the options ask for one.
  template <class Result>
  Profile run(const PageSource& pages, const Job<Result>& job,
              const std::type_identity_t<Receiver<Result>>& receive) const {
    const auto compute = [&](Context& context, std::span<const Image> images) {
      std::vector<Result> results = job.compute(context, images);
      return std::vector<std::any>(std::move_iterator(results.begin()),
                                   std::move_iterator(results.end()));
    };
    return run_any(pages, {job.decoding, compute}, [&](const Outcome<std::any>& any) {
      receive({any.input, any.path, any.page, any.error,
               any.error.empty() ? std::any_cast<Result>(any.result) : Result{}, any.inputs_done});
    });
  }

  enum class LaterPages { kRefuse, kIgnore };
  // Does `work` on an input's first page, with all the threads. Failures name the file.
  void on_first_page(const Input& input, LaterPages later, const DecodeOptions& decoding,
                     const std::function<void(Context&, const Page&, const Image&)>& work) const;

 private:
  Profile run_any(const PageSource& pages, const Job<std::any>& job,
                  const Receiver<std::any>& receive) const;

  ComputeOptions options_;
  ModelFile file_;
  Precision precision_;
  std::shared_ptr<const Backend> backend_;
};

}  // namespace recto
