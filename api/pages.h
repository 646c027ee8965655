#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "recto/io/decode.h"
#include "recto/io/input_files.h"
#include "recto/io/label_table.h"

namespace recto {

// One page of the input, not yet decoded.
struct Page {
  std::string path;
  int number = 0;              // from 1, or 0 in a file of one page
  std::size_t file_index = 0;  // the file's place in the input, or its row's among the rows
  std::shared_ptr<const Document> document;
  std::string error;  // why there is no document

  Image read(const DecodeOptions& options) const;
};

struct PageSource {
  std::function<std::optional<Page>()> next;
  std::function<std::size_t()> count_files;
};

// The first page of what `open` gives, or else a page that holds its error.
Page first_page(const std::string& path, std::size_t file_index,
                const std::function<std::unique_ptr<Document>()>& open);
Page first_page(const InputFile& file, std::size_t file_index);

// Follows each of `first_pages` with the rest of its document.
std::function<std::optional<Page>()> with_later_pages(
    std::function<std::optional<Page>()> first_pages);

PageSource pages_of(const InputFiles& files);
// One page for each row; a file of several pages is an error unless the row names one.
// The rows must outlive the source.
PageSource pages_of(const std::vector<LabelRow>& rows);

}  // namespace recto
