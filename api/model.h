#pragma once

#include <filesystem>
#include <span>

#include "recto/api/runner.h"
#include "recto/io/file.h"
#include "recto/models/reader.h"

namespace recto {

// The one way in to any task's model, for the program, Python and C++. Failures are exceptions
// whose message is for the user. It is immutable, so any number of threads may share one.
template <Reader TaskReader>
class Model : public Runner {
 public:
  using Options = typename TaskReader::Options;
  using Result = typename TaskReader::Result;

  explicit Model(const std::filesystem::path& path, const ComputeOptions& options = {})
      : Runner(path, TaskReader::kTask, options),
        reader_(about_file(path, [&] { return TaskReader(backend(), file()); })) {}

  const TaskReader& reader() const { return reader_; }

  // For run(). The model must outlive it.
  Job<Result> job(const Options& options = {}) const {
    options.check();  // once, and not as each page's failure
    return {reader_.decode_options(options),
            [this, options](Context& context, std::span<const Image> images) {
              return reader_.read(context, images, options);
            }};
  }

  // Throws unless the input is exactly one page.
  Result read(const Input& input, const Options& options = {}) const {
    Result result;
    on_first_page(input, LaterPages::kRefuse, job(options).decoding,
                  [&](Context& context, const Page& /*page*/, const Image& image) {
                    result = read_one(reader_, context, image, options);
                  });
    return result;
  }

  // Every page of every input, on all threads. A page that fails does not stop the others.
  void read_each(std::span<const Input> inputs, const Receiver<Result>& receive,
                 const Options& options = {}) const {
    run(pages_of(inputs), job(options), receive);
  }

  // One pass over the first page. A decoder runs greedily for `steps` steps, or else to its end.
  Trace trace(const Input& input, bool raw = false, int steps = 0) const {
    Options options;
    options.raw = raw;
    Trace trace;
    on_first_page(input, LaterPages::kIgnore, reader_.decode_options(options),
                  [&](Context& context, const Page& /*page*/, const Image& image) {
                    trace = reader_.trace(context, image, options, steps);
                  });
    return trace;
  }

 private:
  TaskReader reader_;
};

}  // namespace recto
