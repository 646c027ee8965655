#pragma once

#include "commands.h"
#include "jobs.h"
#include "recto/api/result_file.h"

namespace recto::cli {

InputFiles input_files(const InputOptions& input);

// Where a command that gives one record for each page writes them.
class RecordWriter {
 public:
  // `settings` are the command's own options that change a record. `example` has every field.
  RecordWriter(const Runner& runner, const ReadCommand& command, const Provenance& settings,
               const Object& example);

  // Reads the pages that have no record yet, and gives the exit status. `fields_of` is called in
  // order for each page that was read, and `observe` for every page once it is written.
  template <class Result, class FieldsOf>
  int write(const Job<Result>& job, const FieldsOf& fields_of,
            const std::type_identity_t<Receiver<Result>>& observe = nullptr) {
    run_job(runner_, unread_pages(), job, [&](const Outcome<Result>& outcome) {
      const Object fields = outcome.error.empty() ? fields_of(outcome.result) : Object();
      if (!add({outcome.path, outcome.page, fields, outcome.error})) complain_of_page(outcome);
      if (observe) observe(outcome);
    });
    return finish();
  }

 private:
  PageSource unread_pages();
  // False for an error that the user has not seen by that.
  bool add(const Record& record);
  int finish();

  const Runner& runner_;
  const OutputOptions& output_;
  PageSource pages_;
  RecordFormat format_;
  ResultFile results_;
};

// A second output of such a command, such as a sheet or a summary, is of the whole input. Throws
// if the command resumes, or writes its records to the same file.
void check_second_output(const ReadCommand& command, const std::string& option,
                         const std::string& file);

// Throws if an input is standard input, which the table that a sheet saves could not name.
void check_sheet_inputs(const InputOptions& input);
// The browser saves that table wherever it likes, so it has absolute paths.
LabelRow sheet_row(const std::string& path, int page);

}  // namespace recto::cli
