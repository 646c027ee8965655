#include "formula.h"

#include "recto/models/formula/mathml.h"
#include "recto/models/formula/metrics.h"
#include "recto/models/formula/tidy.h"
#include "recto/sheets/review_sheet.h"
#include "report.h"

namespace recto::cli {
namespace {

Job<SheetFormula> with_pictures(const Job<FormulaResult>& job) {
  return {job.decoding, [job](Context& context, std::span<const Image> images) {
            std::vector<SheetFormula> formulas;
            for (FormulaResult& result : job.compute(context, images)) {
              formulas.push_back({{}, std::move(result), sheet_picture(images[formulas.size()])});
            }
            return formulas;
          }};
}

Report report_of(const FormulaScores& scores) {
  return {{"formulas", scores.formulas},
          {"same", scores.same},
          {"bleu", scores.bleu},
          {"edit_similarity", scores.edit_similarity},
          {"exact_match", scores.exact_match}};
}

}  // namespace

FormulaTask::FormulaTask()
    : ReaderTask("Read images of formulas as LaTeX",
                 "  recto formula screenshot.png\n"
                 "  recto formula crops/ --json -o crops.jsonl\n"
                 "  recto formula crops/ --sheet review.html",
                 {"quadratic.png", "dark-mode.png"}) {}

std::vector<TaskOption> FormulaTask::options() {
  using Count = TaskOption::Count;
  return {
      {"--beam", Count{&options_.beam, 100}, "Beam width; 1 is greedy", TaskOption::kModel},
      {"--max-tokens", Count{&options_.max_tokens, 10'000}, "Most tokens in a formula",
       TaskOption::kModel},
      {"--readings", Count{&options_.readings, kMostReadings},
       "Most sizes to read a doubtful formula at", TaskOption::kModel},
      ReaderTask::options().front(),
      {"--mathml", &mathml_, "MathML too; in plain output, in place of LaTeX"},
      {"--review-below", &review_below_, "Mark formulas of a lower confidence"},
      {"--sheet", &sheet_, "Write an HTML page on which to check and correct the formulas"},
      {"--force", &force_, "Replace the sheet if it exists", TaskOption::kOwnCommand, "--sheet"}};
}

Provenance FormulaTask::all_settings() const {
  Provenance all = settings();
  all.insert(all.end(), {{"beam", std::to_string(options_.beam)},
                         {"max_tokens", std::to_string(options_.max_tokens)},
                         {"readings", std::to_string(options_.readings)}});
  if (mathml_) all.emplace_back("mathml", "true");
  if (review_below_ > 0) all.emplace_back("review_below", std::to_string(review_below_));
  return all;
}

Object FormulaTask::fields_for(const OutputOptions& output, const FormulaReader& reader,
                               const Result& result) const {
  if (!output.json && !output.csv) {
    // Anything after MathML would keep it from being pasted.
    return {{"answer", mathml_ ? mathml(result.latex) : with_tag(result.latex, result.number)}};
  }
  Object fields = reader.describe(result);
  if (mathml_) fields.push_back({"mathml", mathml(result.latex)});
  if (review_below_ > 0) fields.push_back({"review", result.confidence < review_below_});
  return fields;
}

int FormulaTask::read(const ReadCommand& command) const {
  std::optional<OutputFile> sheet;
  if (!sheet_.empty()) {
    check_second_output(command, "sheet", sheet_);
    check_sheet_inputs(command.input);
    sheet.emplace(sheet_, force_);
  } else if (review_below_ > 0 && !command.output.json && !command.output.csv) {
    throw std::runtime_error("--review-below shows only with --json, --csv or --sheet");
  }
  const auto model = load<FormulaReader>(command.engine);
  const auto fields_of = [&](const Result& result) {
    return fields_for(command.output, model.reader(), result);
  };
  RecordWriter records(model, command, all_settings(),
                       fields_of({.latex = "", .tokens = {}, .number = "1"}));
  if (!sheet) return records.write(model.job(options_), fields_of);

  std::vector<SheetFormula> formulas;
  const int status = records.write(
      with_pictures(model.job(options_)),
      [&](const SheetFormula& formula) { return fields_of(formula.result); },
      [&](const Outcome<SheetFormula>& outcome) {
        if (!outcome.error.empty()) return;
        formulas.emplace_back(outcome.result).name = sheet_row(outcome.path, outcome.page).name;
      });
  if (formulas.empty()) {
    complain("no sheet was written: there is no formula to put on it");
  } else {
    sheet->write(review_sheet(std::move(formulas), review_below_));
  }
  return status;
}

int FormulaTask::evaluate(const EvalCommand& command) const {
  const auto model = load<FormulaReader>(command.engine);
  const std::vector<LabelRow> rows = read_label_table(command.table, LabelKind::kFormula);
  if (std::ranges::all_of(rows, &std::string::empty, &LabelRow::label)) {
    throw std::runtime_error(command.table + " has no label in any row");
  }
  const auto read = read_rows(model, command.table, rows, model.job(options_));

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

std::string FormulaTask::explain(const EngineOptions& engine, const std::string& input) const {
  if (options_.beam > explain::kWidestBeam) {
    throw std::runtime_error("a page shows a --beam of at most " +
                             std::to_string(explain::kWidestBeam));
  }
  return explain_with(engine, input, explain::formula_page);
}

}  // namespace recto::cli
