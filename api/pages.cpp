#include "recto/api/pages.h"

namespace recto {

Image Page::read(const DecodeOptions& options) const {
  if (!error.empty()) throw std::runtime_error(error);
  return document->read(number > 0 ? number - 1 : 0, options);
}

Page first_page(const std::string& path, std::size_t file_index,
                const std::function<std::unique_ptr<Document>()>& open) {
  Page page{path, 0, file_index, nullptr, {}};
  try {
    page.document = open();
  } catch (const std::exception& error) {
    page.error = cause_of(error);
  }
  if (page.document && page.document->page_count() > 1) page.number = 1;
  return page;
}

Page first_page(const InputFile& file, std::size_t file_index) {
  if (!file.error.empty()) return {file.path, 0, file_index, nullptr, file.error};
  return first_page(file.path, file_index, [&] { return open_document(file.path); });
}

std::function<std::optional<Page>()> with_later_pages(
    std::function<std::optional<Page>()> first_pages) {
  return [next_file = std::move(first_pages), last = std::optional<Page>()]() mutable {
    if (last && last->number > 0 && last->number < last->document->page_count()) {
      ++last->number;
    } else {
      last = next_file();
    }
    return last;
  };
}

PageSource pages_of(const InputFiles& files) {
  auto next = [rest = files, index = std::size_t{0}]() mutable -> std::optional<Page> {
    const std::optional<InputFile> file = rest.next();
    if (!file) return std::nullopt;
    return first_page(*file, index++);
  };
  auto count = [files] {
    std::size_t total = 0;
    for (InputFiles rest = files; rest.next();) ++total;
    return total;
  };
  return {with_later_pages(std::move(next)), std::move(count)};
}

PageSource pages_of(const std::vector<LabelRow>& rows) {
  const auto next = [&rows, index = std::size_t{0}]() mutable -> std::optional<Page> {
    if (index == rows.size()) return std::nullopt;
    Page page = first_page({rows[index].path, {}}, index);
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

}  // namespace recto
