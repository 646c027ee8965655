#include "records.h"

#include <unistd.h>

#include <array>

namespace recto::cli {
namespace {

RecordStyle style_for(const InputOptions& input, const OutputOptions& output) {
  if (output.json) return RecordStyle::kJson;
  if (output.csv) return RecordStyle::kCsv;
  std::error_code absent;
  const bool one_file = input.paths.size() == 1 && input.files_from.empty() &&
                        !std::filesystem::is_directory(input.paths.front(), absent);
  return one_file ? RecordStyle::kAnswer : RecordStyle::kPlain;
}

Provenance provenance_of(const Engine& engine, const InputOptions& input, RecordStyle style,
                         const Provenance& settings) {
  constexpr std::array kStyleNames{"answer", "plain", "json", "csv"};
  Provenance provenance{{"version", RECTO_VERSION},
                        {"build", kMinimalBuild ? "minimal" : "full"},
                        {"command", engine.file().task()},
                        {"model_checksum", engine.file().checksum()},
                        {"precision", std::string(precision_name(engine.precision()))},
                        {"device", engine.device()},
                        {"format", kStyleNames.at(static_cast<std::size_t>(style))},
                        {"shard", input.shard}};
  // Such a record does not say which file it is about.
  if (style == RecordStyle::kAnswer) provenance.emplace_back("path", input.paths.front());
  provenance.insert(provenance.end(), settings.begin(), settings.end());
  return provenance;
}

}  // namespace

InputFiles input_files(const InputOptions& input) {
  const std::string& list = input.files_from;
  if (input.paths.empty() && list.empty()) {
    throw std::runtime_error("name at least one file or folder, or - for standard input");
  }
  const Shard shard = parse_shard(input.shard);
  std::string listed = list.empty() ? "" : read_text(list);
  // The system would take the first name for the whole line, and the others would be lost.
  if (listed.find('\0') != std::string::npos) {
    throw std::runtime_error("--files-from takes one path on each line, with no zero bytes");
  }
  // Of all shards, since one of them may well be empty.
  if (!InputFiles(input.paths, listed).next()) throw std::runtime_error("no images were found");
  return InputFiles(input.paths, std::move(listed), shard);
}

int write_records(const Engine& engine, const InputOptions& input, const OutputOptions& output,
                  const RecordJob& job) {
  const PageSource all = pages_of(input_files(input));
  const RecordStyle style = style_for(input, output);
  const RecordFormat format(style, job.example);
  ResultFile results(output.file, format, provenance_of(engine, input, style, job.settings),
                     output.resume);

  const auto next_undone = [&] {
    std::optional<Page> page = all.next();
    while (page && results.already_has(page->path, page->number, page->file_index)) {
      page = all.next();
    }
    return page;
  };
  const auto write = [&](const Record& record) {
    results.write(record);
    if (job.observe) job.observe(record);
  };
  const auto read = [&](Context& context, const Page& page, const Image& image) -> Delivery {
    return [&, record = Record{page.path, page.number, job.read(context, image), {}}] {
      write(record);
    };
  };
  const bool user_sees_records = output.file.empty() && ::isatty(STDOUT_FILENO) != 0;
  const auto fail = [&](const Page& page, const std::string& cause) {
    const Record record{page.path, page.number, {}, cause};
    write(record);
    if (user_sees_records && !format.text(record).empty()) return;
    complain_of_page(page, cause);
  };

  engine.for_each_page({next_undone, all.count_files}, {job.decoding, read, fail});
  results.finish();
  if (results.mended_line() > 0) {
    complain("line " + std::to_string(results.mended_line()) + " of " + output.file +
             " was half written, and has been written again");
  }
  if (results.earlier_errors() > 0) {
    complain("error records of the earlier run, which were not tried again: " +
             std::to_string(results.earlier_errors()));
  }
  return results.new_errors() + results.earlier_errors() > 0 ? kSomeFailed : kAllRead;
}

}  // namespace recto::cli
