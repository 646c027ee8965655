#include "recto/api/recto.h"
#include "recto/explain/explain.h"
#include "support/test.h"

namespace recto::test {
namespace {

const std::filesystem::path& symbol() {
  static const std::filesystem::path path = source_path("samples/formulas/symbol.png");
  return path;
}

TEST_CASE("every kind of input is read in order, and a bad one fails alone") {
  const FormulaModel model(source_path("models/weights/formula.recto"), {.threads = 2});
  const TemporaryFolder folder;
  for (const char* name : {"a.png", "b.png"}) std::filesystem::copy(symbol(), folder / name);
  const std::string bytes = read_file(symbol());
  const Image image = read_image(symbol());
  const std::vector<Input> inputs{
      Encoded{bytes}, Pixels{image.width + 1, image.height, image.channels, image.pixels},
      folder.path(), Pixels{image.width, image.height, image.channels, image.pixels}};

  std::vector<std::string> seen;
  model.read_each(inputs, [&](const Outcome<FormulaResult>& outcome) {
    seen.push_back(std::to_string(outcome.input) + " " +
                   std::filesystem::path(outcome.path).filename().string() + " " +
                   outcome.result.latex + outcome.error);
  });
  CHECK(seen == std::vector<std::string>{
                    R"(0  \lambda)", "1  the number of values is not width x height x channels",
                    R"(2 a.png \lambda)", R"(2 b.png \lambda)", R"(3  \lambda)"});

  CHECK(model.read(symbol()).latex == R"(\lambda)");
  CHECK_THROWS_WITH(model.read(folder.path()), mentions("several pages"));
  const auto refuse = [](const Outcome<FormulaResult>&) { throw std::runtime_error("enough"); };
  CHECK_THROWS_WITH(model.read_each(inputs, refuse), "enough");
  CHECK_THROWS_WITH(model.read_each(inputs, refuse, {.readings = 4}), mentions("readings must"));
  CHECK_THROWS_WITH(model.read_each(inputs, refuse, {.beam = 257}), mentions("beam must"));
}

TEST_CASE("a page of explanation holds the run, and keeps a file's name out of its HTML") {
  const auto backend = make_cpu_backend();
  Context context(*backend);
  const std::string name = "</script><i>\xff";
  const Image image = read_image(symbol());

  const ModelFile formula = ModelFile::open(source_path("models/weights/formula.recto"));
  const std::string read =
      explain::formula_page({name, image, formula}, FormulaReader(*backend, formula), context, {});
  CHECK(read.find(R"("latex":"\\lambda")") != std::string::npos);
  CHECK(read.find(name) == std::string::npos);

  const ModelFile layout = ModelFile::open(source_path("models/weights/layout.recto"));
  const std::string sorted =
      explain::layout_page({name, Image::filled(64, 96, 255), layout},
                           LayoutClassifier(*backend, layout), context, true);
  CHECK(sorted.find(R"("size":[96,64,3])") != std::string::npos);
}

}  // namespace
}  // namespace recto::test
