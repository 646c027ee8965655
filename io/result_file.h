#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "recto/io/file.h"
#include "recto/io/record.h"

namespace recto {

// All that decides the bytes of a run's records, besides its input: names and their values.
using Provenance = std::vector<std::pair<std::string, std::string>>;

// Where a run's records go. A file holds exactly what standard output would, and has the
// provenance beside it in FILE.run.json. Resuming needs nothing else: each page has one record,
// so the records say how far the run came, at whatever byte it was stopped.
class ResultFile {
 public:
  // An empty path is standard output. An existing file is refused unless `resume` is set and its
  // provenance is the same.
  ResultFile(const std::filesystem::path& path, RecordFormat format, const Provenance& provenance,
             bool resume);

  // To be asked about each page in order, before its record is made. Throws if the next record of
  // the earlier run is about another page. A file or folder that did not open then keeps its one
  // error record, whatever pages it has now.
  bool already_has(const std::string& path, int page);
  int earlier_errors() const { return earlier_errors_; }

  void write(const Record& record);
  // Throws if records of the earlier run are left over.
  void finish();

 private:
  std::optional<std::string> next_earlier_record();
  bool take_failed_whole(std::string_view text, const std::string& path);
  void take_pages(std::string text, const std::string& path);
  void append(std::string_view text);

  std::string name_;
  RecordFormat format_;
  bool is_stream_;
  File file_;
  std::ifstream earlier_;
  std::uint64_t size_ = 0;  // of the whole records
  int earlier_errors_ = 0;
  std::optional<std::string> put_back_;  // an earlier record that was read too soon
  std::string failed_whole_;             // the file or folder whose pages are being passed over
};

}  // namespace recto
