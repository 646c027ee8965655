#pragma once

#include "records.h"
#include "recto/explain/explain.h"
#include "tasks.h"

namespace recto::cli {

// What any Reader can do in the program. A task with more to offer overrides its part.
template <Reader TaskReader>
class ReaderTask : public Task {
 public:
  using Result = typename TaskReader::Result;

  ReaderTask(const std::string& summary, const std::string& examples,
             const std::vector<std::string>& selftest_images)
      : Task({std::string(TaskReader::kTask), summary, examples, selftest_images}) {}

  std::vector<TaskOption> options() override {
    return {{"--raw", &options_.raw, kRawHelp, TaskOption::kModel}};
  }

  int read(const ReadCommand& command) const override {
    const auto model = load<TaskReader>(command.engine);
    const auto fields_of = [&](const Result& result) { return model.reader().describe(result); };
    return RecordWriter(model, command, settings(), fields_of({}))
        .write(model.job(options_), fields_of);
  }

  Trace trace(const TraceCommand& command) const override {
    return load<TaskReader>(command.engine).trace(command.image, command.raw, command.steps);
  }

  Object describe(const EngineOptions& engine, const std::string& file) const override {
    const auto model = load<TaskReader>(engine);
    return model.reader().describe(model.read(file));
  }

 protected:
  Provenance settings() const { return {{"raw", options_.raw ? "true" : "false"}}; }

  // `write` is one of explain's functions.
  template <class Write>
  std::string explain_with(const EngineOptions& engine, const std::string& input,
                           const Write& write) const {
    const auto model = load<TaskReader>(engine);
    std::string html;
    model.on_first_page(input, Runner::LaterPages::kIgnore, model.job(options_).decoding,
                        [&](Context& context, const Page& page, const Image& image) {
                          const std::string file = std::filesystem::path(page.path).filename();
                          html = write({page_location(file, page.number, 0), image, model.file()},
                                       model.reader(), context, options_);
                        });
    return html;
  }

  typename TaskReader::Options options_;
};

}  // namespace recto::cli
