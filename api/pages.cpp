#include "recto/api/pages.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "recto/cuda/cuda.h"

namespace recto {
namespace {

// The indices of the rows, by the first row of their files.
std::vector<std::size_t> by_file(const std::vector<LabelRow>& rows) {
  std::map<std::string, std::size_t> first_rows;
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  for (const std::size_t row : order) first_rows.emplace(rows[row].path, row);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t row) { return first_rows.at(rows[row].path.native()); });
  return order;
}

}  // namespace

Image Page::read(const DecodeOptions& options) const {
  if (!error.empty()) throw std::runtime_error(error);
  return document->read(number > 0 ? number - 1 : 0, options);
}

void Pager::begin(const InputFile& file, std::size_t file_index) {
  if (whole_.document && file.first_page > 0 && file.path == whole_.path) {
    return select(file, file_index);
  }
  begin(file, file_index, [&] { return open_document(file.path); });
}

void Pager::begin(const InputFile& file, std::size_t file_index,
                  const std::function<std::unique_ptr<Document>()>& open) {
  whole_ = {file.path, 0, file_index, nullptr, file.error};
  try {
    if (file.error.empty()) whole_.document = open();
  } catch (const std::exception& error) {
    stop_if_machine_fault(error, whole_);
    whole_.error = cause_of(error);
  }
  select(file, file_index);
}

void Pager::select(const InputFile& file, std::size_t file_index) {
  whole_.file_index = file_index;
  first_ = std::max(file.first_page, 1);
  count_ = 1;
  given_ = 0;
  if (!whole_.document) return;
  const int pages = whole_.document->page_count();
  const int last = file.first_page > 0 ? std::min(file.last_page - 1, pages) + 1 : pages;
  count_ = std::max(last - first_ + 1, 1);
}

std::optional<Page> Pager::next() {
  if (given_ == count_) return std::nullopt;
  Page page = whole_;
  const int number = first_ + given_++;
  page.files_done = static_cast<double>(page.file_index) + static_cast<double>(given_) / count_;
  if (!page.document) return page;
  const int pages = page.document->page_count();
  if (number > pages) page.error = "the file ends at page " + std::to_string(pages);
  if (number > 1 || pages > 1) page.number = number;
  return page;
}

std::string page_location(const std::string& path, int number, std::size_t file_index) {
  const std::string file = path.empty() ? "input " + std::to_string(file_index) : path;
  return number > 0 ? file + ", page " + std::to_string(number) : file;
}

void stop_if_machine_fault(const std::exception& error, const Page& page) {
  if (is_machine_fault(error) || dynamic_cast<const GpuError*>(&error) != nullptr) {
    throw MachineError(page_location(page.path, page.number, page.file_index) + ": " +
                       cause_of(error));
  }
}

PageSource pages_of(const InputFiles& files) {
  auto next = [rest = files, pager = Pager(), index = std::size_t{0}]() mutable {
    if (std::optional<Page> page = pager.next()) return page;
    if (const std::optional<InputFile> file = rest.next()) pager.begin(*file, index++);
    return pager.next();
  };
  auto count = [files] {
    std::size_t total = 0;
    for (InputFiles rest = files; rest.next();) ++total;
    return total;
  };
  return {std::move(next), std::move(count)};
}

PageSource pages_of(const std::vector<LabelRow>& rows) {
  auto next = [&rows, order = by_file(rows), pager = Pager(),
               done = std::size_t{0}]() mutable -> std::optional<Page> {
    if (done == rows.size()) return std::nullopt;
    const LabelRow& row = rows[order[done]];
    pager.begin({row.path, {}, row.page, row.page}, order[done]);
    Page page = pager.next().value();
    if (page.number > 0 && row.page == 0) {
      page.error = "the file has several pages: name one, as in " + row_name(row.name, 1);
    }
    page.files_done = static_cast<double>(++done);
    return page;
  };
  return {std::move(next), [&rows] { return rows.size(); }};
}

}  // namespace recto
