#include "records.h"

#include <unistd.h>

#include <algorithm>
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

Provenance provenance_of(const Runner& runner, const InputOptions& input, RecordStyle style,
                         const Provenance& settings) {
  constexpr std::array kStyleNames{"answer", "plain", "json", "csv"};
  Provenance provenance{{"version", RECTO_VERSION},
                        {"build", kMinimalBuild ? "minimal" : "full"},
                        {"command", runner.file().task()},
                        {"model_checksum", runner.file().checksum()},
                        {"precision", std::string(precision_name(runner.precision()))},
                        {"device", runner.options().device},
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

RecordWriter::RecordWriter(const Runner& runner, const ReadCommand& command,
                           const Provenance& settings, const Object& example)
    : runner_(runner),
      output_(command.output),
      pages_(pages_of(input_files(command.input))),
      format_(style_for(command.input, output_), example),
      results_(output_.file, format_,
               provenance_of(runner, command.input, format_.style(), settings), output_.resume) {}

PageSource RecordWriter::unread_pages() {
  const auto next = [this] {
    std::optional<Page> page = pages_.next();
    while (page && results_.already_has(page->path, page->number, page->file_index)) {
      page = pages_.next();
    }
    return page;
  };
  return {next, pages_.count_files};
}

bool RecordWriter::add(const Record& record) {
  results_.write(record);
  if (record.error.empty()) return true;
  return output_.file.empty() && ::isatty(STDOUT_FILENO) != 0 && !format_.text(record).empty();
}

int RecordWriter::finish() {
  results_.finish();
  if (results_.mended_line() > 0) {
    complain("line " + std::to_string(results_.mended_line()) + " of " + output_.file +
             " was half written, and has been written again");
  }
  if (results_.earlier_errors() > 0) {
    complain("error records of the earlier run, which were not tried again: " +
             std::to_string(results_.earlier_errors()));
  }
  return results_.new_errors() + results_.earlier_errors() > 0 ? kSomeFailed : kAllRead;
}

void check_second_output(const ReadCommand& command, const std::string& option,
                         const std::string& file) {
  if (command.output.resume) {
    throw std::runtime_error("--" + option +
                             " cannot go with --resume: it would miss the earlier pages");
  }
  const auto real = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  if (real(file) == real(command.output.file)) {
    throw std::runtime_error(file + " is taken: give the " + option + " another name");
  }
}

void check_sheet_inputs(const InputOptions& input) {
  const auto file_of = [](const std::string& name) { return named_file(name).path; };
  if (std::ranges::count(input.paths, "-", file_of) > 0) {
    throw std::runtime_error("--sheet needs files that a table can name, not standard input");
  }
}

LabelRow sheet_row(const std::string& path, int page) {
  const std::filesystem::path file = std::filesystem::absolute(path);
  return {.name = row_name(file, page), .path = file, .label = {}, .page = page};
}

}  // namespace recto::cli
