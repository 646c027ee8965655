#include "recto/api/runner.h"

#include <set>

#include "recto/api/recto.h"
#include "recto/cuda/cuda.h"
#include "support/test.h"

namespace recto::test {
namespace {

TEST_CASE("a fault of the machine ends the run after the earlier pages, and fails no page") {
  const Runner runner(source_path("models/weights/layout.recto"), "layout",
                      {.threads = GENERATE(1, 3), .batch = GENERATE(1, 4)});
  const std::exception_ptr fault = GENERATE(std::make_exception_ptr(std::bad_alloc()),
                                            std::make_exception_ptr(GpuError("CUDA has failed")),
                                            std::make_exception_ptr(MachineError("no Poppler")));
  const std::vector<Input> inputs(9, Encoded{"P1 2 2 0000"});
  std::string seen;
  const auto read = [&](Context&, const Page& page, const Image&) -> Delivery {
    if (page.file_index == 1) throw std::runtime_error("a bad page");
    if (page.file_index == 5) std::rethrow_exception(fault);
    return [&] { seen += 'r'; };
  };
  const auto fail = [&](const Page&, const std::string&) { seen += 'f'; };
  CHECK_THROWS_AS(runner.run(pages_of(inputs), {{}, read, fail}), MachineError);
  CHECK(seen == "rfrrr");
}

#ifndef RECTO_MINIMAL
TEST_CASE("a book is opened once, however its rows are scattered") {
  const std::filesystem::path book = source_path("tests/data/images/pages.tif");
  const std::filesystem::path other = source_path("tests/data/images/grey.png");
  const std::vector<LabelRow> rows{
      {1, "", book, "", 3}, {2, "", other, "", 0}, {3, "", book, "", 1}, {4, "", book, "", 2}};
  const PageSource pages = pages_of(rows);
  std::set<std::shared_ptr<const Document>> documents;
  std::vector<int> numbers(rows.size(), -1);
  while (const std::optional<Page> page = pages.next()) {
    documents.insert(page->document);
    numbers.at(page->file_index) = page->number;
  }
  CHECK(documents.size() == 2);
  CHECK(numbers == std::vector{3, 0, 1, 2});
}

TEST_CASE("an input may name pages") {
  const LayoutModel model(source_path("models/weights/layout.recto"));
  std::vector<int> numbers;
  std::vector<float> last;
  model.read_each(std::vector<Input>{source_path("tests/data/images/pages.tif#page=2-3")},
                  [&](const Outcome<LayoutResult>& outcome) {
                    numbers.push_back(outcome.page);
                    last = outcome.result.probabilities;
                  });
  CHECK(numbers == std::vector{2, 3});
  CHECK(model.read(source_path("tests/data/images/pages.tif#page=3")).probabilities == last);
}
#endif

}  // namespace
}  // namespace recto::test
