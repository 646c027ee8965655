#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "recto/models/value.h"

namespace recto {

// What a command says about one page: its fields, or an error.
struct Record {
  std::string path;
  int page = 0;   // from 1, or 0 in a file of one page
  Object fields;  // the first is the answer, and is text
  std::string error;
};

enum class RecordStyle {
  kAnswer,  // as kPlain, but a file of one page gives its answer alone, and nothing if it fails
  kPlain,   // the path, a tab and the answer
  kJson,
  kCsv
};

// The cells of a row of CSV, taken in a character at a time.
class CsvRow {
 public:
  CsvRow() = default;
  explicit CsvRow(std::string_view text);

  void add(char c);
  // If so, a line ending does not end the row.
  bool in_quotes() const { return in_quotes_; }
  const std::vector<std::string>& cells() const { return cells_; }
  std::string cell(std::size_t column) const {
    return column < cells_.size() ? cells_[column] : "";
  }

 private:
  std::vector<std::string> cells_ = std::vector<std::string>(1);
  bool in_quotes_ = false;
  bool just_closed_ = false;
};

// Turns records into the text of docs/formats.md, and knows that text again after a user has
// corrected it. What is read back has no line ending.
class RecordFormat {
 public:
  // `example` has every field that a record may have; only their names matter. In CSV, a field that
  // a record lacks is an empty cell.
  RecordFormat(RecordStyle style, const Object& example);

  RecordStyle style() const { return style_; }
  // What comes before the first record.
  const std::string& heading() const { return heading_; }
  // With its line ending.
  std::string text(const Record& record) const;

  // Goes on with the columns of an existing table, unless that lacks one that every release has.
  bool adopt_heading(std::string_view text);

  // Whether `text` has all the parts of a record, as far as the style can show that.
  bool is_whole(std::string_view text) const;
  // Whether `text` is part of a record, and holds nothing of a user's that `fresh` would lose.
  bool is_cut_short(std::string_view text, std::string_view fresh) const;
  bool has_stray_quote(std::string_view text) const;
  bool is_about(std::string_view text, const std::string& path, int page) const;
  bool is_error(std::string_view text, const std::string& path, int page) const;

 private:
  std::string start(const std::string& path, int page) const;
  std::string csv_text(const Record& record) const;
  std::size_t column(std::string_view name) const;

  RecordStyle style_;
  std::string heading_;
  std::string answer_;                // the name of the first field
  std::vector<std::string> columns_;  // of a CSV table
};

// In quotes. A byte that is not UTF-8 becomes \udcXX, as Python's os.fsdecode() has it.
std::string json_string(std::string_view text);

// In quotes where needed, and behind an apostrophe if a spreadsheet would run it as a formula.
std::string csv_cell(std::string_view text);

// With control characters as \xNN, so that a file's name cannot break a line or drive a terminal.
std::string printable(std::string_view text);

}  // namespace recto
