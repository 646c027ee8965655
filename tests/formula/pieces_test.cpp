#include "recto/models/formula/pieces.h"

#include <cmath>

#include "recto/models/formula/prepare.h"
#include "variants.h"
#include "words.h"

namespace recto::test {
namespace {

constexpr double kGlyphHeight = 15;

std::vector<Piece> pieces_of(const Image& image) {
  return cut_into_pieces(prepare_formula(image, kGlyphHeight).value().image, kGlyphHeight);
}

std::ptrdiff_t count_lines(const std::vector<Piece>& pieces) {
  return std::ranges::count(pieces, Piece::Follows::kLineBreak, &Piece::follows);
}

TEST_CASE("A small formula is one piece, even if it has two lines") {
  CHECK(pieces_of(sample_formula(GENERATE("quadratic", "two-lines"))).size() == 1);
}

TEST_CASE("Fractions, limits and matrices stay on their line") {
  const auto pieces =
      pieces_of(tiled(sample_formula(GENERATE("quadratic", "series", "matrix")), 5, 1));
  CHECK(pieces.size() == 5);
  CHECK(count_lines(pieces) == 5);
}

TEST_CASE("A long line is cut between matrices, and not between their columns") {
  const auto pieces = pieces_of(tiled(sample_formula("matrix"), 1, 8));
  CHECK(pieces.size() > 2);
  CHECK(count_lines(pieces) == 1);
  // Every piece starts at "R" or just after it, which is in the first third of a copy.
  const double copy = pieces.back().box.right / 8.0;
  for (const Piece& piece : pieces) CHECK(std::fmod(piece.box.left, copy) < copy / 3);
}

TEST_CASE("Pieces are joined into well-formed lines") {
  using enum Piece::Follows;
  std::vector<Reading> parts;
  for (const auto& tokens : {words("a ^ { 2 }"), words("^ { 3 }"), words("b")}) {
    parts.push_back({tokens, std::vector(tokens.size(), 0.9F), 0.5F});
  }
  const std::vector<Piece> line{{{}, kLineBreak}, {{}, kNarrowGap}, {{}, kWideGap}};
  CHECK(join_pieces(line, parts).tokens == words(R"(a ^ { 2 } { } ^ { 3 } \quad b)"));
  const std::vector<Piece> lines{{{}, kLineBreak}, {{}, kNarrowGap}, {{}, kLineBreak}};
  const Reading joined = join_pieces(lines, parts);
  CHECK(joined.certainty == 0.125F);
  CHECK(joined.certainties.size() == joined.tokens.size());
  CHECK(joined.tokens == words(R"(\begin{aligned} & a ^ { 2 } { } ^ { 3 } \\ & b \end{aligned})"));
}

}  // namespace
}  // namespace recto::test
