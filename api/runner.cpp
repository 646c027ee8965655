#include "recto/api/runner.h"

#include <atomic>

#include "recto/api/workers.h"
#include "recto/cuda/cuda.h"
#include "recto/io/file.h"
#include "recto/models/field.h"
#include "recto/nn/beam_search.h"

namespace recto {
namespace {

// Of the decoded images that a worker holds for one batch, besides the last.
constexpr std::int64_t kMostBatchPixels = 1 << 24;

const ComputeOptions& checked(const ComputeOptions& options) {
  if (options.device != "cpu" && !options.uses_gpu()) {
    throw std::invalid_argument("the device is cpu or cuda, not " + options.device);
  }
  check_range("the threads", options.threads, kThreadLimit);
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

// Takes some pages from their files to their outcomes.
class BatchProcessor {
 public:
  BatchProcessor(const Job<std::any>& job, Context& context) : job_(job), context_(context) {}

  // They end before the first fault of the machine.
  std::vector<Outcome<std::any>> outcomes;
  std::exception_ptr fault;

  void read(std::span<const Page> pages) {
    try {
      for (std::size_t next = 0; next < pages.size();) next += read_some(pages.subspan(next));
    } catch (...) {
      fault = std::current_exception();
    }
  }

 private:
  // Gives how many: as many as fit in memory, or up to one that cannot be decoded.
  std::size_t read_some(std::span<const Page> pages) {
    std::vector<Image> images;
    std::exception_ptr failure;
    try {
      const Stopwatch stopwatch = context_.time("image decoding");
      for (std::int64_t pixels = 0; images.size() < pages.size() && pixels < kMostBatchPixels;) {
        pixels += images.emplace_back(pages[images.size()].read(job_.decoding)).box().area();
      }
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    if (!images.empty()) compute(pages.first(images.size()), images);
    if (failure) fail(pages[images.size()], failure);
    return images.size() + (failure ? 1 : 0);
  }

  void compute(std::span<const Page> pages, std::span<const Image> images) {
    std::vector<std::any> results;
    bool is_read = false;
    try {
      results = job_.compute(context_, images);
      is_read = true;
    } catch (const std::exception&) {
      if (pages.size() == 1) return fail(pages.front(), std::current_exception());
    }
    for (std::size_t i = 0; i < pages.size(); ++i) {
      if (is_read) {
        add(pages[i], {}, std::move(results.at(i)));
      } else {
        compute(pages.subspan(i, 1), images.subspan(i, 1));
      }
    }
  }

  void fail(const Page& page, const std::exception_ptr& failure) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::exception& error) {
      stop_if_machine_fault(error, page);
      add(page, cause_of(error), {});
    }
  }

  void add(const Page& page, const std::string& error, std::any result) {
    outcomes.push_back(
        {page.file_index, page.path, page.number, error, std::move(result), page.files_done});
  }

  const Job<std::any>& job_;
  Context& context_;
};

}  // namespace

std::unique_ptr<Backend> open_gpu(const ComputeOptions& options) {
  if (options.precision == "int8") throw std::runtime_error("--device cuda computes in fp32 only");
  if (options.isa != "auto") throw std::runtime_error("--isa is for --device cpu");
  return make_cuda_backend(options.profile ? Pace::kWait : Pace::kQueue);
}

Runner::Runner(const std::filesystem::path& model, std::string_view task,
               const ComputeOptions& options)
    : options_(checked(options)),
      file_(ModelFile::open(model)),
      precision_(about_file(model, [&] { return choose_precision(options, file_); })),
      backend_(options.uses_gpu() ? open_gpu(options)
                                  : make_cpu_backend(parse_isa(options.isa), precision_)) {
  if (file_.task() != task) {
    throw std::runtime_error(model.string() + " is a " + file_.task() + " model, not a " +
                             std::string(task) + " model");
  }
}

Profile Runner::run_any(const PageSource& pages, const Job<std::any>& job,
                        const Receiver<std::any>& receive) const {
  Profile total;
  std::atomic<bool> has_fault = false;
  const PageSource until_fault{[&] { return has_fault ? std::nullopt : pages.next(); }, {}};
  run_in_order(
      backend(), options_, until_fault, [&](Context& context, std::span<const Page> batch) {
        Profile profile;
        context.record_in(options_.profile ? &profile : nullptr);
        BatchProcessor processor(job, context);
        processor.read(batch);
        if (processor.fault) has_fault = true;
        context.record_in(nullptr);
        context.arena().release_idle_memory();
        return [&, outcomes = std::move(processor.outcomes), fault = processor.fault, profile] {
          for (const Outcome<std::any>& outcome : outcomes) receive(outcome);
          if (fault) std::rethrow_exception(fault);
          for (const auto& [operation, cost] : profile) total[operation] += cost;
        };
      });
  return total;
}

void Runner::on_first_page(
    const Input& input, LaterPages later, const DecodeOptions& decoding,
    const std::function<void(Context&, const Page&, const Image&)>& work) const {
  const auto run = [&] {
    const PageSource pages = pages_of(std::span(&input, 1));
    const std::optional<Page> page = pages.next();
    if (!page) throw std::runtime_error("no images were found");
    if (later == LaterPages::kRefuse && pages.next()) {
      throw std::runtime_error("there are several pages: name one, or read them as a list");
    }
    Context context(backend(), options_.threads);
    work(context, *page, page->read(decoding));
  };
  const auto* path = std::get_if<std::filesystem::path>(&input);
  path == nullptr ? run() : about_file(*path, run);
}

}  // namespace recto
