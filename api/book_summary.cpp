#include "recto/api/book_summary.h"

#include <filesystem>

#include "recto/api/record.h"

namespace recto {

void BookSummary::add(const std::string& path, int page, const std::string& label, bool to_review) {
  Counts& book = count_page(path, page);
  ++book.by_label[label];
  if (to_review) ++book.to_review;
}

void BookSummary::add_error(const std::string& path, int page) {
  ++count_page(path, page).errors;
}

std::string BookSummary::csv() const {
  std::string text = "book,pages,errors,review";
  for (const std::string& label : labels_) text += ',' + csv_cell(label);
  text += '\n';
  for (const auto& [name, book] : books_) {
    text += csv_cell(name);
    for (const int count : {book.pages, book.errors, book.to_review}) {
      text += ',' + std::to_string(count);
    }
    for (const std::string& label : labels_) {
      text += ',' + std::to_string(book.by_label.contains(label) ? book.by_label.at(label) : 0);
    }
    text += '\n';
  }
  return text;
}

BookSummary::Counts& BookSummary::count_page(const std::string& path, int page) {
  const std::string book = page > 0 ? path : std::filesystem::path(path).parent_path().string();
  Counts& counts = books_[book.empty() ? "." : book];
  ++counts.pages;
  return counts;
}

}  // namespace recto
