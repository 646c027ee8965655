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
  std::vector<Input> inputs(9, Encoded{"P1 2 2 0000"});
  inputs[1] = Encoded{"P1 1 2 00"};
  inputs[3] = Encoded{"no image"};
  inputs[5] = Encoded{"P1 5 1 00000"};
  const Job<int> widths{{}, [&](Context&, std::span<const Image> images) {
                          std::vector<int> results;
                          for (const Image& image : images) {
                            if (image.width == 1) throw std::runtime_error("a bad page");
                            if (image.width == 5) std::rethrow_exception(fault);
                            results.push_back(image.width);
                          }
                          return results;
                        }};
  std::string seen;
  const auto note = [&](const Outcome<int>& page) { seen += std::to_string(page.result); };
  CHECK_THROWS_AS(runner.run(pages_of(inputs), widths, note), MachineError);
  CHECK(seen == "20202");
}

TEST_CASE("a job chains two models, in batches") {
  const ComputeOptions options{.threads = 1, .batch = 3};
  const LayoutModel layout(source_path("models/weights/layout.recto"), options);
  const FormulaModel formula(source_path("models/weights/formula.recto"));
  std::vector<std::size_t> batches;
  const Job<std::string> both{{}, [&](Context& context, std::span<const Image> images) {
                                batches.push_back(images.size());
                                const auto classes = layout.reader().read(context, images);
                                std::vector<std::string> answers;
                                for (const auto& read : formula.reader().read(context, images)) {
                                  answers.push_back(classes[answers.size()].label + read.latex);
                                }
                                return answers;
                              }};
  const std::vector<Input> inputs{source_path("samples/formulas")};
  layout.run(pages_of(inputs), both, [&](const Outcome<std::string>& page) {
    CHECK(page.result == layout.read(page.path).label + formula.read(page.path).latex);
  });
  CHECK(batches == std::vector<std::size_t>{3, 3, 1});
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
