#include "recto/api/runner.h"

#include <algorithm>

#include "recto/cuda/cuda.h"
#include "recto/models/field.h"

namespace recto {
namespace {

const ComputeOptions& checked(const ComputeOptions& options) {
  if (options.device != "cpu" && !options.uses_gpu()) {
    throw std::invalid_argument("the device is cpu or cuda, not " + options.device);
  }
  if (options.threads < 1 || options.threads > kThreadLimit) {
    throw std::invalid_argument("the threads must be from 1 to " + std::to_string(kThreadLimit));
  }
  if (options.batch < 1) throw std::invalid_argument("a batch must have at least one page");
  return options;
}

Precision choose_precision(const ComputeOptions& options, const ModelFile& file) {
  if (!options.precision.empty()) return parse_precision(options.precision);
  if (options.uses_gpu()) return Precision::kFp32;
  const Field header(file.header());
  const bool is_int8 = header.has("precision") && header["precision"].choice({"fp32", "int8"}) == 1;
  return is_int8 ? Precision::kInt8 : Precision::kFp32;
}

Image decode(const Page& page, const DecodeOptions& options, Profile* profile) {
  const Stopwatch stopwatch(profile, "image decoding", 0);
  return page.read(options);
}

}  // namespace

std::unique_ptr<Backend> open_gpu(const ComputeOptions& options) {
  if (options.precision == "int8") throw std::runtime_error("--device cuda computes in fp32 only");
  if (options.isa != "auto") throw std::runtime_error("--isa is for --device cpu");
  return make_cuda_backend(options.profile ? Pace::kWait : Pace::kQueue);
}

Runner::Runner(std::filesystem::path model, const std::string& task, const ComputeOptions& options)
    : options_(checked(options)),
      path_(std::move(model)),
      file_(ModelFile::open(path_)),
      precision_(about_file(path_, [&] { return choose_precision(options, file_); })),
      backend_(options.uses_gpu() ? open_gpu(options)
                                  : make_cpu_backend(parse_isa(options.isa), precision_)) {
  if (file_.task() != task) {
    throw std::runtime_error(path_.string() + " is a " + file_.task() + " model, not a " + task +
                             " model");
  }
}

Workers Runner::workers() const {
  if (!options_.uses_gpu() || options_.batch == 1 || options_.profile) {
    return {options_.threads, options_.batch, [this] { return backend_; }};
  }
  // Each page in a batch needs a thread, and the next batch gathers while one runs.
  const int size = std::min(options_.batch, kLargestGpuBatch);
  return {std::max(options_.threads, 2 * size), 1, batch_on_gpu(size)};
}

Profile Runner::run(const PageSource& pages, const PageWork& work, const Courier& courier) const {
  Profile total_profile;

  const auto attempt = [&](Context& context, const Page& page, Profile* profile) -> Delivery {
    try {
      return work.read(context, page, decode(page, work.decoding, profile));
    } catch (const std::exception& error) {
      stop_if_machine_fault(error, page);
      // Deliveries may wait long, and must not keep files open.
      return [&, name = Page{page.path, page.number, page.file_index, nullptr, cause_of(error)}] {
        work.fail(name, name.error);
      };
    }
  };
  const auto process = [&](Context& context, const Page& page) -> Delivery {
    Profile profile;
    context.record_in(options_.profile ? &profile : nullptr);
    const Delivery delivery = attempt(context, page, options_.profile ? &profile : nullptr);
    context.record_in(nullptr);
    context.arena().release_idle_memory();
    return [&, delivery, profile, files_done = page.files_done] {
      courier ? courier(delivery, files_done) : delivery();
      for (const auto& [operation, cost] : profile) total_profile[operation] += cost;
    };
  };
  run_in_order(workers(), [&]() -> Task {
    std::optional<Page> page = pages.next();
    if (!page) return {};
    return [&, page = std::move(*page)](Context& context) { return process(context, page); };
  });
  return total_profile;
}

}  // namespace recto
