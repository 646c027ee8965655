#pragma once

#include <map>
#include <string>
#include <vector>

namespace recto {

// Counts pages by book and class. A book is a file of several pages, or else a page's folder.
class BookSummary {
 public:
  explicit BookSummary(std::vector<std::string> labels) : labels_(std::move(labels)) {}

  // `page` counts from 1 in a file of several pages, and is otherwise 0.
  void add(const std::string& path, int page, const std::string& label, bool to_review);
  void add_error(const std::string& path, int page);

  // A row for each book, in sorted order: book, pages, errors, review, and a count for each class.
  std::string csv() const;

 private:
  struct Counts {
    int pages = 0;
    int errors = 0;
    int to_review = 0;
    std::map<std::string, int> by_label;
  };

  Counts& count_page(const std::string& path, int page);

  std::vector<std::string> labels_;
  std::map<std::string, Counts> books_;
};

}  // namespace recto
