#include "recto/models/formula/reader.h"

#include <random>

#include "recto/models/formula/compare.h"
#include "recto/tensor/cpu.h"
#include "variants.h"
#include "words.h"

namespace recto::test {
namespace {

constexpr const char* kQuadratic = R"(x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a})";

FormulaResult read(const Image& image, const FormulaOptions& options = {}) {
  static const auto backend = make_cpu_backend(parse_isa("auto"));
  static const FormulaReader reader(*backend,
                                    ModelFile::open(source_path("models/weights/formula.recto")));
  Context context(*backend);
  return read_one(reader, context, image, options);
}

TEST_CASE("The shipped model reads a formula, and is sure of it") {
  const FormulaResult result = read(sample_formula("quadratic"));
  CHECK(result.latex == kQuadratic);
  CHECK(result.confidence > 0.7);
}

TEST_CASE("Dark mode, the alpha channel, zoom and margins change nothing") {
  const Image grey = sample_formula("quadratic");
  CHECK(read(painted(grey, {230, 230, 230, 255}, {20, 24, 40, 255})).latex == kQuadratic);
  CHECK(read(painted(grey, {255, 255, 255, 255}, {255, 255, 255, 0})).latex == kQuadratic);
  CHECK(read(zoomed(grey, 0.6)).latex == kQuadratic);
  CHECK(read(zoomed(grey, 3.5)).latex == kQuadratic);
  CHECK(read(with_margin(grey, 500, 255)).latex == kQuadratic);
}

TEST_CASE("A highlight or a coloured term changes nothing") {
  const Image grey = sample_formula("quadratic");
  const Image yellow = painted(grey, {0, 0, 0, 255}, {255, 255, 0, 255});
  CHECK(read(with_margin(yellow, 8, 255)).latex == kQuadratic);

  Image mixed = painted(grey, {255, 255, 255, 255}, {0, 0, 0, 255});
  const Image blue = painted(grey, {0, 0, 255, 255}, {0, 0, 0, 255});
  for (int y = 0; y < grey.height; ++y) std::copy_n(blue.row(y), grey.width / 5 * 4, mixed.row(y));
  CHECK(read(mixed).latex == kQuadratic);
}

TEST_CASE("One symbol, several lines and a very wide formula are read whole, and once") {
  CHECK(read(sample_formula("symbol")).latex == R"(\lambda)");
  CHECK(read(sample_formula("two-lines")).latex ==
        R"(\begin{aligned} f(x) &= (x + 1)^2 \\ &= x^2 + 2x + 1 \end{aligned})");
  std::string series = "p ( x ) =";
  for (int power = 2; power <= 15; ++power) {
    const std::string digits = (power < 10 ? "" : "1 ") + std::to_string(power % 10);
    series.append(power == 2 ? " a _ { " : " + a _ { ").append(digits);
    series.append(" } x ^ { ").append(digits).append(" }");
  }
  CHECK(read(sample_formula("wide")).tokens == words(series));
}

TEST_CASE("A display far larger than any in training is read whole, and once") {
  const auto [rows, columns] = GENERATE(std::pair(9, 1), std::pair(1, 9));
  const FormulaResult result = read(tiled(sample_formula("quadratic"), rows, columns));
  CHECK(std::ranges::count(result.tokens, R"(\\)") == rows - 1);
  for (const char* token : {"=", R"(\frac)", R"(\pm)", R"(\sqrt)", "4", "c"}) {
    CHECK(std::ranges::count(result.tokens, token) == 9);
  }
}

TEST_CASE("Slivers, a slope, accents and rare constructs are read") {
  const auto [name, latex] = GENERATE(table<std::string, std::string>({
      {"neighbour-lines-3", R"(\int_0^4 (t^3 + 2t)\,dt = 80)"},
      {"skew-10-4", R"(g(u, v) = \alpha u^2 + \beta u v - \gamma \sin v)"},
      {"umlaut-1", R"(f(x) = 0 \text{ für } x < 1)"},
      {"braces-4", R"(\underbrace{(y - f)^2}_{\text{error}} + \lambda \|w\|^2)"},
      {"augmented-matrix-3", R"(\begin{bmatrix} 4 & 7 & 1 & 0 \\ 2 & 6 & 0 & 1 \end{bmatrix})"},
  }));
  CHECK(formula_symbols(read(awkward_formula(name)).latex) == formula_symbols(latex));
}

TEST_CASE("Equation numbers are read, and are not part of the formula") {
  const FormulaResult one = read(awkward_formula("equation-number-5"));
  CHECK(one.number == "21");
  CHECK(same_formula(one.latex, R"(P = \prod_{j=2}^N (1 - q_j^{c_j}))"));
  CHECK_THAT(one.latex, !mentions("tag"));
  CHECK(read(awkward_formula("equation-number-more-1")).number == "4, 5");
}

TEST_CASE("Foreign characters, a diagram and heavy marks leave the reader in doubt") {
  CHECK(read(awkward_formula(GENERATE("chinese-3", "diagram-1", "marked-4"))).confidence < 0.5);
}

TEST_CASE("No ink gives no formula") {
  const FormulaResult result = read(Image::filled(300, 60, 255), {.raw = GENERATE(false, true)});
  CHECK(result.latex.empty());
  CHECK(result.tokens.empty());
  CHECK(result.confidence == 1);
}

TEST_CASE("A faint formula is read, and neither it nor a fainter one is sure") {
  const FormulaResult faint = read(awkward_formula("faint"));
  CHECK(faint.latex == kQuadratic);
  CHECK(faint.confidence < 0.5);
  const Image grey = sample_formula("quadratic");
  CHECK(read(painted(grey, {252, 252, 252, 255}, {255, 255, 255, 255})).confidence < 0.5);
}

TEST_CASE("A formula that is cut short is still balanced, and has low confidence") {
  const FormulaResult result = read(sample_formula("quadratic"), {.max_tokens = 12});
  CHECK(result.tokens.size() <= 12);
  CHECK(std::ranges::count(result.latex, '{') == std::ranges::count(result.latex, '}'));
  CHECK(result.confidence < 0.05);
}

TEST_CASE("On a picture that is no formula the result is short, with low confidence") {
  std::mt19937 random(3);
  Image blots = Image::filled(90, 12, 255);
  for (std::uint8_t& pixel : blots.pixels) pixel = random() % 4 == 0 ? 0 : 255;
  const FormulaResult result = read(zoomed(blots, 3));
  CHECK(result.tokens.size() < 400);
  CHECK(result.confidence < 0.1);
}

}  // namespace
}  // namespace recto::test
