#include <cmath>

#include "commands.h"
#include "records.h"
#include "recto/models/layout/summary.h"

namespace recto::cli {
namespace {

void check_options(const LayoutCommand& command) {
  const OutputOptions& output = command.output;
  if (std::isnan(command.review_below)) throw std::runtime_error("--review-below needs a number");
  if (command.summary.empty()) {
    if (command.review_below == 0 || output.json || output.csv) return;
    throw std::runtime_error("--review-below shows only with --json, --csv or --summary");
  }
  if (output.resume) {
    throw std::runtime_error("--summary cannot go with --resume: it would miss the earlier pages");
  }
  const auto real = [](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::current_path() / path);
  };
  if (real(command.summary) == real(output.file)) {
    throw std::runtime_error(command.summary + " is taken: give the summary another name");
  }
}

void count(const Record& record, BookSummary& summary) {
  if (!record.error.empty()) return summary.add_error(record.path, record.page);
  const bool* to_review = std::get_if<bool>(&record.fields.back().second);
  summary.add(record.path, record.page, std::get<std::string>(record.fields.front().second),
              to_review != nullptr && *to_review);
}

}  // namespace

Record::Fields layout_fields(const LayoutClassifier& classifier, const LayoutResult& result) {
  Record::Scores probabilities;
  probabilities.reserve(result.probabilities.size());
  for (const float probability : result.probabilities) {
    probabilities.emplace_back(classifier.labels()[probabilities.size()], probability);
  }
  return {{"label", result.label},
          {"confidence", result.confidence},
          {"probabilities", std::move(probabilities)}};
}

int run(const LayoutCommand& command) {
  check_options(command);
  std::optional<OutputFile> summary_file;
  if (!command.summary.empty()) summary_file.emplace(command.summary);
  const Engine engine(command.engine, "layout");
  const auto classifier = engine.load<LayoutClassifier>();
  const auto fields_of = [&](const LayoutResult& result) {
    Record::Fields fields = layout_fields(classifier, result);
    if (command.review_below > 0) {
      fields.emplace_back("review", result.confidence < command.review_below);
    }
    return fields;
  };
  RecordJob job{.settings = {{"raw", command.raw ? "true" : "false"},
                             {"review_below", std::to_string(command.review_below)}},
                .example = fields_of({{}, 0, std::vector<float>(classifier.labels().size())}),
                .decoding = classifier.decode_options(command.raw),
                .read = [&](Context& context, const Image& page) {
                  return fields_of(classifier.classify(context, page, command.raw));
                }};
  BookSummary summary(classifier.labels());
  if (summary_file) job.observe = [&](const Record& record) { count(record, summary); };
  const int status = write_records(engine, command.input, command.output, job);
  if (summary_file) summary_file->write(summary.csv());
  return status;
}

}  // namespace recto::cli
