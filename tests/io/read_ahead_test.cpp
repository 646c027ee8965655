#ifndef RECTO_MINIMAL

#include "recto/io/codecs/read_ahead.h"

#include <atomic>
#include <thread>

#include "support/test.h"

namespace recto::codecs {
namespace {

constexpr int kPages = 1000;
constexpr int kLongestRun = 20;

// A book whose pages are as wide as their index.
struct Book {
  std::vector<Image> draw(int first, int count) {
    ++runs;
    pages_drawn += count;
    if (first <= bad_page && bad_page < first + count) throw std::runtime_error("a bad page");
    std::vector<Image> pages(count);
    for (Image& page : pages) page.width = first++;
    return pages;
  }

  int bad_page = -1;
  std::atomic<int> runs = 0;
  std::atomic<int> pages_drawn = 0;
  ReadAhead reader{kPages, [this](int first, int count) { return draw(first, count); },
                   [](int /*first*/) { return kLongestRun; }};
};

TEST_CASE("pages that are read in order are drawn once each, in runs") {
  Book book;
  for (int index = 0; index < kPages; ++index) REQUIRE(book.reader.read(index).width == index);
  CHECK(book.pages_drawn == kPages);
  CHECK(book.runs <= kPages / kLongestRun + 6);
}

TEST_CASE("nothing is drawn ahead of scattered pages") {
  Book book;
  for (int index = 0; index < kPages; index += 2) REQUIRE(book.reader.read(index).width == index);
  CHECK(book.pages_drawn == kPages / 2);
}

TEST_CASE("threads get their own pages, and a failed run costs only its bad page") {
  Book book;
  book.bad_page = 333;
  std::vector<int> widths(kPages);
  std::atomic<int> next = 0;
  const auto work = [&] {
    for (int index = next++; index < kPages; index = next++) {
      try {
        widths[index] = book.reader.read(index).width;
      } catch (const std::runtime_error&) {
        widths[index] = -1;
      }
    }
  };
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) thread = std::thread(work);
  for (std::thread& thread : threads) thread.join();
  for (int index = 0; index < kPages; ++index) {
    REQUIRE(widths[index] == (index == book.bad_page ? -1 : index));
  }
}

}  // namespace
}  // namespace recto::codecs

#endif
