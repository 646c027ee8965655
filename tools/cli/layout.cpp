#include "layout.h"

#include <iomanip>
#include <iostream>

#include "recto/api/book_summary.h"
#include "recto/models/layout/metrics.h"
#include "report.h"

namespace recto::cli {
namespace {

std::vector<int> true_classes(const std::string& table, const std::vector<LabelRow>& rows,
                              const std::vector<std::string>& classes) {
  std::vector<int> truths;
  truths.reserve(rows.size());
  for (const LabelRow& row : rows) {
    const std::optional<int> index = find_class(classes, row.label);
    if (!index) {
      throw std::runtime_error(row_location(table, row) + ": the model has no class " + row.label +
                               " (it has " + in_a_line(classes) + ")");
    }
    truths.push_back(*index);
  }
  return truths;
}

// A row for each true class: its scores, and how many of its pages got each label.
void print_classes(const std::vector<std::string>& classes, const LayoutScores& scores) {
  const auto width = [](const std::string& name) {
    return std::setw(std::max<int>(name.size(), 4) + 2);
  };
  const std::string longest = std::ranges::max(classes, {}, &std::string::size);
  std::cout << '\n'
            << width(longest) << "truth"
            << "  pages  precision  recall     F1  | called:";
  for (const std::string& name : classes) std::cout << width(name) << printable(name);
  std::cout << '\n' << std::fixed << std::setprecision(3);
  for (std::size_t truth = 0; truth < classes.size(); ++truth) {
    const ClassScores& row = scores.classes[truth];
    std::cout << width(longest) << printable(classes[truth]) << std::setw(7) << row.pages
              << std::setw(11) << row.precision << std::setw(8) << row.recall << std::setw(7)
              << row.f1 << "  |        ";
    for (std::size_t called = 0; called < classes.size(); ++called) {
      std::cout << width(classes[called]) << scores.confusion[truth][called];
    }
    std::cout << '\n';
  }
}

}  // namespace

LayoutTask::LayoutTask()
    : ReaderTask("Sort pages by their layout",
                 "  recto layout book.pdf\n"
                 "  recto layout scans/ --csv -o scans.csv --resume",
                 {"page.png"}) {}

std::vector<TaskOption> LayoutTask::options() {
  return {ReaderTask::options().front(),
          {"--review-below", &review_below_, "Mark pages of a lower confidence"},
          {"--summary", &summary_, "Write a new CSV table of counts by book"}};
}

int LayoutTask::read(const ReadCommand& command) const {
  std::optional<OutputFile> summary_file;
  if (!summary_.empty()) {
    check_second_output(command, "summary", summary_);
    summary_file.emplace(summary_);
  } else if (review_below_ > 0 && !command.output.json && !command.output.csv) {
    throw std::runtime_error("--review-below shows only with --json, --csv or --summary");
  }
  const auto model = load<LayoutClassifier>(command.engine);
  const auto fields_of = [&](const Result& result) {
    Object fields = model.reader().describe(result);
    if (review_below_ > 0) fields.push_back({"review", result.confidence < review_below_});
    return fields;
  };
  BookSummary summary(model.reader().labels());
  const auto count = [&](const Outcome<Result>& page) {
    if (!summary_file) return;
    if (!page.error.empty()) return summary.add_error(page.path, page.page);
    summary.add(page.path, page.page, page.result.label, page.result.confidence < review_below_);
  };
  Provenance all = settings();
  all.emplace_back("review_below", std::to_string(review_below_));
  const int status =
      RecordWriter(model, command, all, fields_of({})).write(model.job(options_), fields_of, count);
  if (summary_file) summary_file->write(summary.csv());
  return status;
}

int LayoutTask::evaluate(const EvalCommand& command) const {
  const auto model = load<LayoutClassifier>(command.engine);
  const std::vector<std::string>& classes = model.reader().labels();
  const std::vector<LabelRow> rows = read_label_table(command.table, LabelKind::kClass, classes);
  const std::vector<int> truths = true_classes(command.table, rows, classes);
  const auto results = read_rows(model, command.table, rows, model.job(options_));

  std::vector<LayoutOutcome> outcomes;
  int unread = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (const std::optional<LayoutResult>& result = results[i]) {
      outcomes.push_back({truths[i], *find_class(classes, result->label), result->confidence});
    } else {
      outcomes.push_back({truths[i], LayoutOutcome::kUnread, 0});
      ++unread;
    }
  }
  const LayoutScores scores = score_layouts(outcomes, static_cast<int>(classes.size()));
  Report report{{"pages", scores.pages},
                {"accuracy", scores.accuracy},
                {"macro_f1", scores.macro_f1},
                {"confident_half_accuracy", scores.confident_half_accuracy},
                {"unread", unread}};
  for (std::size_t i = 0; command.json && i < classes.size(); ++i) {
    const ClassScores& row = scores.classes[i];
    report["classes"][classes[i]] = {
        {"pages", row.pages}, {"precision", row.precision}, {"recall", row.recall}, {"f1", row.f1}};
    report["confusion"].push_back(scores.confusion[i]);
  }
  print_report(report, command.json);
  if (!command.json) print_classes(classes, scores);
  return unread > 0 ? kSomeFailed : kAllRead;
}

std::string LayoutTask::explain(const EngineOptions& engine, const std::string& input) const {
  return explain_with(engine, input, explain::layout_page);
}

}  // namespace recto::cli
