#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

#include "recto/api/provenance.h"
#include "recto/api/record.h"
#include "recto/io/file.h"

namespace recto {

// Where a run's records go. A file holds exactly what standard output would, and has the
// provenance beside it in FILE.run.json. Resuming needs nothing else: each page has one record,
// so the records say how far the run came, at whatever byte it was stopped. A user may have
// corrected them since, so nothing is ever removed but a last record that is plainly half written.
class ResultFile {
 public:
  // An empty path is standard output. An existing file is refused unless `resume` is set and its
  // provenance is the same.
  ResultFile(const std::filesystem::path& path, RecordFormat format, const Provenance& provenance,
             bool resume);

  // To be asked about each page in order, before its record is made. Throws if the next record of
  // the earlier run is about another page. A file or folder that did not open then keeps its one
  // error record, whatever pages it has now.
  // `input` tells two namings of one file apart.
  bool already_has(const std::string& path, int page, std::size_t input = 0);

  void write(const Record& record);
  // Throws if records of the earlier run are left over.
  void finish();

  int earlier_errors() const { return earlier_errors_; }
  int new_errors() const { return new_errors_; }
  // Where a half-written record was replaced, or 0.
  int mended_line() const { return mended_line_; }

 private:
  void begin_table();
  std::optional<std::string> next_earlier_record();
  std::optional<std::string> read_record();
  bool take_failed_whole(std::string_view text, const std::string& path);
  void take_pages(std::string text, const std::string& path);
  bool keeps_tail(const Record& record, std::string_view fresh);
  void cut_to(std::uint64_t size);
  void append(std::string text);
  [[noreturn]] void refuse(const std::string& fault) const;

  std::string name_;
  RecordFormat format_;
  ProvenanceFile provenance_;
  bool is_stream_;
  File file_;
  std::uint64_t size_ = 0;
  int new_errors_ = 0;
  int mended_line_ = 0;

  // Of the earlier run.
  std::ifstream earlier_;
  bool is_other_release_ = false;
  int lines_read_ = 0;
  int line_ = 0;             // where the last record that was read begins
  std::string line_ending_;  // that of the first line
  std::string tail_;         // what follows the last line ending; judged by that page's new record
  int earlier_errors_ = 0;
  std::optional<std::string> put_back_;  // a record that was read too soon
  std::string failed_whole_;             // the file or folder whose pages are being passed over
  std::size_t failed_input_ = 0;
};

}  // namespace recto
