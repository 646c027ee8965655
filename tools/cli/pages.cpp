#include "pages.h"

namespace recto::cli {
namespace {

Page open_first_page(const InputFile& file, std::size_t file_index) {
  Page page{file.path, 0, file_index, nullptr, file.error};
  try {
    if (file.error.empty()) page.document = open_document(file.path);
  } catch (const std::exception& error) {
    page.error = cause_of(error);
  }
  if (page.document && page.document->page_count() > 1) page.number = 1;
  return page;
}

}  // namespace

Image Page::read(const DecodeOptions& options) const {
  if (!error.empty()) throw std::runtime_error(error);
  return document->read(number > 0 ? number - 1 : 0, options);
}

PageSource pages_of(const InputFiles& files) {
  auto next = [rest = files, last = std::optional<Page>()]() mutable {
    if (last && last->number > 0 && last->number < last->document->page_count()) {
      ++last->number;
    } else if (const std::optional<InputFile> file = rest.next()) {
      last = open_first_page(*file, last ? last->file_index + 1 : 0);
    } else {
      last.reset();
    }
    return last;
  };
  auto count = [files] {
    std::size_t total = 0;
    for (InputFiles rest = files; rest.next();) ++total;
    return total;
  };
  return {std::move(next), std::move(count)};
}

PageSource pages_of(const std::vector<LabelRow>& rows) {
  const auto next = [&rows, index = std::size_t{0}]() mutable -> std::optional<Page> {
    if (index == rows.size()) return std::nullopt;
    Page page = open_first_page({rows[index].path, {}}, index);
    const int wanted = rows[index].page;
    if (page.document && wanted > page.document->page_count()) {
      page.error = "the file ends at page " + std::to_string(page.document->page_count());
    } else if (page.number > 0 && wanted == 0) {
      page.error = "the file has several pages: name one, as in " + row_name(rows[index].name, 1);
    }
    page.number = wanted;
    ++index;
    return page;
  };
  return {next, [&rows] { return rows.size(); }};
}

std::string cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "not enough memory"
                                                                : error.what();
}

}  // namespace recto::cli
