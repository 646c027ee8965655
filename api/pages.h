#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recto/api/input_files.h"
#include "recto/api/label_table.h"
#include "recto/io/decode.h"

namespace recto {

// One page of the input, not yet decoded.
struct Page {
  std::string path;
  int number = 0;              // from 1, or 0 in a file of one page
  std::size_t file_index = 0;  // the file's place in the input, or its row's among the rows
  std::shared_ptr<const Document> document;
  std::string error;      // why it cannot be read
  double files_done = 0;  // once it is read; part of a book is part of a file

  Image read(const DecodeOptions& options) const;
};

// "book.pdf, page 3"
std::string page_location(const std::string& path, int number, std::size_t file_index);

// Throws a MachineError that names the page, unless `error` is the page's own fault.
void stop_if_machine_fault(const std::exception& error, const Page& page);

struct PageSource {
  std::function<std::optional<Page>()> next;
  std::function<std::size_t()> count_files;
};

// Gives the pages of one file after another. A file that does not open has one page, which holds
// its error, and so has a range that goes past the end. A fault of the machine is thrown.
class Pager {
 public:
  // Consecutive pages of one file share its document.
  void begin(const InputFile& file, std::size_t file_index);
  void begin(const InputFile& file, std::size_t file_index,
             const std::function<std::unique_ptr<Document>()>& open);
  std::optional<Page> next();

 private:
  void select(const InputFile& file, std::size_t file_index);

  Page whole_;
  int first_ = 1;
  int count_ = 0;
  int given_ = 0;
};

PageSource pages_of(const InputFiles& files);
// One page for each row; a file of several pages is an error unless the row names one.
// The rows of one file come together, so that it is opened once. They must outlive the source.
PageSource pages_of(const std::vector<LabelRow>& rows);

}  // namespace recto
