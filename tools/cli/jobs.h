#pragma once

#include <filesystem>
#include <string>

#include "options.h"
#include "progress.h"
#include "recto/api/model.h"

// Models as the commands run them: the shipped ones by default, and with a progress bar.
namespace recto::cli {

// Where the shipped model for a task is, relative to the program. It may be missing.
std::filesystem::path shipped_model(std::string_view task);
// The file that the options name, or else the shipped one.
std::filesystem::path chosen_model(const EngineOptions& options, std::string_view task);

template <Reader TaskReader>
Model<TaskReader> load(const EngineOptions& options) {
  return Model<TaskReader>(chosen_model(options, TaskReader::kTask), options);
}

// "recto: MESSAGE" on standard error.
void complain(const std::string& message);
void complain_of_row(const std::string& table, const LabelRow& row, const std::string& cause);
template <class Result>
void complain_of_page(const Outcome<Result>& outcome) {
  complain(page_location(outcome.path, outcome.page, outcome.input) + ": " + outcome.error);
}

void print_profile(const Runner& runner, const Profile& profile);

// Gives the number of pages that failed.
template <class Result>
int run_job(const Runner& runner, const PageSource& pages, const Job<Result>& job,
            const std::type_identity_t<Receiver<Result>>& receive) {
  Progress progress(pages.count_files);
  int failures = 0;
  const Profile profile = runner.run(pages, job, [&](const Outcome<Result>& outcome) {
    failures += outcome.error.empty() ? 0 : 1;
    if (!outcome.error.empty() || progress.shares_terminal()) progress.hide();
    receive(outcome);
    progress.show(outcome.inputs_done);
  });
  progress.hide();
  print_profile(runner, profile);
  return failures;
}

// A result for each row of a table. One whose file cannot be read is reported, and has none.
template <class Result>
std::vector<std::optional<Result>> read_rows(const Runner& runner, const std::string& table,
                                             const std::vector<LabelRow>& rows,
                                             const Job<Result>& job) {
  std::vector<std::optional<Result>> results(rows.size());
  const int failures = run_job(runner, pages_of(rows), job, [&](const Outcome<Result>& outcome) {
    if (!outcome.error.empty()) return complain_of_row(table, rows[outcome.input], outcome.error);
    results[outcome.input] = outcome.result;
  });
  if (std::cmp_equal(failures, rows.size())) {
    throw std::runtime_error("none of the files in " + table + " could be read");
  }
  return results;
}

}  // namespace recto::cli
