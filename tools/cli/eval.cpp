#include <iomanip>
#include <iostream>

#include "commands.h"
#include "engine.h"
#include "recto/models/formula/metrics.h"
#include "recto/models/layout/metrics.h"
#include "report.h"

namespace recto::cli {
namespace {

// A result for each row. One whose file cannot be read is reported, and has none.
template <class Result, class Read>
std::vector<std::optional<Result>> read_rows(const Engine& engine, const std::string& table,
                                             const std::vector<LabelRow>& rows,
                                             const DecodeOptions& decoding, Read read) {
  std::vector<std::optional<Result>> results(rows.size());
  const auto keep = [&](Context& context, const Page& page, const Image& image) -> Delivery {
    results[page.file_index] = read(context, image);
    return [] {};
  };
  const auto fail = [&](const Page& page, const std::string& cause) {
    complain_of_row(table, rows[page.file_index], cause);
  };
  if (std::cmp_equal(engine.for_each_page(pages_of(rows), {decoding, keep, fail}), rows.size())) {
    throw std::runtime_error("none of the files in " + table + " could be read");
  }
  return results;
}

Report report_of(const FormulaScores& scores) {
  return {{"formulas", scores.formulas},
          {"same", scores.same},
          {"bleu", scores.bleu},
          {"edit_similarity", scores.edit_similarity},
          {"exact_match", scores.exact_match}};
}

int evaluate_formulas(const EvalCommand& command, const Engine& engine) {
  const auto reader = engine.load<FormulaReader>();
  const std::vector<LabelRow> rows = read_label_table(command.table, LabelKind::kFormula);
  const auto read = read_rows<FormulaResult>(engine, command.table, rows,
                                             FormulaReader::decode_options(command.reading.raw),
                                             [&](Context& context, const Image& image) {
                                               return reader.read(context, image, command.reading);
                                             });

  std::vector<std::string> labels(rows.size());
  std::vector<FormulaResult> results(rows.size());
  int unread = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    labels[i] = rows[i].label;
    results[i] = read[i].value_or(FormulaResult{});
    unread += read[i] ? 0 : 1;
  }
  const std::vector<FormulaOutcome> outcomes = pair_with_labels(labels, results);
  Report report = report_of(score_formulas(outcomes));
  report["unread"] = unread;
  for (const LengthScores& range : score_by_length(outcomes)) {
    Report entry{{"shortest", range.shortest}, {"longest", range.longest}};
    entry.update(report_of(range.scores));
    report["by_length"].push_back(entry);
  }
  print_report(report, command.json);
  return unread > 0 ? kSomeFailed : kAllRead;
}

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

int evaluate_layouts(const EvalCommand& command, const Engine& engine) {
  const auto classifier = engine.load<LayoutClassifier>();
  const std::vector<std::string>& classes = classifier.labels();
  const std::vector<LabelRow> rows = read_label_table(command.table, LabelKind::kClass, classes);
  const std::vector<int> truths = true_classes(command.table, rows, classes);
  const bool raw = command.reading.raw;
  const auto results = read_rows<LayoutResult>(
      engine, command.table, rows, classifier.decode_options(raw),
      [&](Context& context, const Image& page) { return classifier.classify(context, page, raw); });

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

}  // namespace

int run(const EvalCommand& command) {
  const Engine engine(command.engine, command.task);
  return command.task == "formula" ? evaluate_formulas(command, engine)
                                   : evaluate_layouts(command, engine);
}

}  // namespace recto::cli
