// Every C++ name in the manual of release 0.3.0.
#include "recto/api/recto.h"
#include "recto/models/formula/hvt.h"
#include "support/test.h"

namespace {

using recto::test::source_path;

TEST_CASE("the C++ API of 0.3.0") {
  const recto::ComputeOptions options{
      .device = "cpu", .isa = "auto", .precision = "fp32", .threads = 2, .batch = 2};
  const recto::FormulaModel formulas(source_path("models/weights/formula.recto"), options);
  const recto::Input symbol = source_path("samples/formulas/symbol.png");
  const recto::FormulaResult formula = formulas.read(
      symbol, recto::FormulaOptions{.beam = 2, .max_tokens = 9, .raw = false, .readings = 1});
  CHECK((formula.tokens == std::vector{formula.latex} && formula.confidence > 0));
  CHECK(formulas.trace(symbol).arrays.size() == 4);
  CHECK_THROWS_AS(formulas.read(symbol, {.beam = 0}), std::invalid_argument);

  const recto::LayoutModel model(source_path("models/weights/layout.recto"), {.threads = 4});
  const std::vector<std::uint8_t> values(64 * 64, 255);
  const std::vector<recto::Input> inputs{recto::Encoded{"none"}, recto::Pixels{64, 64, 1, values}};
  const recto::LayoutResult raw = model.read(inputs[1], true);
  CHECK(raw.probabilities.size() == model.labels().size());
  CHECK(model.trace(inputs[1]).arrays.size() == 3);
  std::string seen;
  const auto note = [&](const recto::Outcome<recto::LayoutResult>& page) {
    seen += page.path + std::to_string(page.page) + (page.error.empty() ? page.result.label : "!");
  };
  model.read_each(inputs, note, true);
  CHECK(seen == "0!0" + raw.label);
}

TEST_CASE("the engine's example of 0.3.0") {
  const auto backend = recto::make_cpu_backend(recto::best_isa(), recto::Precision::kInt8);
  const recto::Hvt network(recto::ModelFile::open(source_path("models/weights/formula.recto")),
                           *backend);
  recto::Context context(*backend, /*threads=*/2);
  CHECK_FALSE(network.read(context, recto::Image::filled(32, 32, 255), {.width = 5}).empty());
}

}  // namespace
