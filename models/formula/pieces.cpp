#include "recto/models/formula/pieces.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "recto/models/formula/lines.h"
#include "recto/models/formula/notation.h"

namespace recto {
namespace {

// Lengths are in glyph heights.
constexpr double kWidestPiece = 55;
constexpr double kTallestWhole = 8;
constexpr double kWideGap = 1.2;

struct Gap {
  bool is_outside_brackets;
  int width;
  std::size_t next_blob;
};

// The widest gap near the middle, if possible not within tall brackets, which may hold a matrix.
// The blobs run from left to right.
std::optional<Gap> best_gap(std::span<const Box> blobs, const Box& whole, double glyph) {
  std::optional<Gap> best;
  std::optional<Box> open_bracket;
  int right = whole.left;
  for (std::size_t i = 0; i < blobs.size(); ++i) {
    const Box& blob = blobs[i];
    const Gap gap{!open_bracket, blob.left - right, i};
    const bool is_near_middle =
        5 * std::min(right - whole.left, whole.right - blob.left) > whole.width();
    if (gap.width > 0 && is_near_middle &&
        (!best || std::pair(gap.is_outside_brackets, gap.width) >
                      std::pair(best->is_outside_brackets, best->width))) {
      best = gap;
    }
    right = std::max(right, blob.right);

    const auto is_partner = [&](const Box& other) {
      return std::abs(other.top - blob.top) + std::abs(other.bottom - blob.bottom) <= 2;
    };
    if (open_bracket && is_partner(*open_bracket)) {
      open_bracket.reset();
    } else if (!open_bracket && blob.height() > kTallSymbol * glyph &&
               std::ranges::any_of(blobs.subspan(i + 1), is_partner)) {
      open_bracket = blob;
    }
  }
  return best;
}

void cut_line(std::span<const Box> blobs, Piece::Follows follows, double glyph,
              std::vector<Piece>& pieces) {
  Box box = blobs.front();
  for (const Box& blob : blobs) box = enclosing(box, blob);
  const std::optional<Gap> gap =
      box.width() > kWidestPiece * glyph ? best_gap(blobs, box, glyph) : std::nullopt;
  if (!gap) return pieces.push_back({box, follows});
  cut_line(blobs.first(gap->next_blob), follows, glyph, pieces);
  cut_line(blobs.subspan(gap->next_blob),
           gap->width > kWideGap * glyph ? Piece::Follows::kWideGap : Piece::Follows::kNarrowGap,
           glyph, pieces);
}

}  // namespace

std::vector<Piece> cut_into_pieces(const Image& prepared, double glyph_height) {
  if (prepared.height <= kTallestWhole * glyph_height &&
      prepared.width <= kWidestPiece * glyph_height) {
    return {{prepared.box()}};
  }
  std::vector<Piece> pieces;
  Image ink = prepared;
  for (std::uint8_t& value : ink.pixels) value = 255 - value;
  for (TextLine& line : find_lines(find_blobs(ink), glyph_height)) {
    std::ranges::stable_sort(line.blobs, {}, &Box::left);
    cut_line(line.blobs, Piece::Follows::kLineBreak, glyph_height, pieces);
  }
  // Strokes fade out just beyond the threshold of ink.
  for (auto& [box, follows] : pieces) {
    box = {std::max(box.left - 1, 0), std::max(box.top - 1, 0),
           std::min(box.right + 1, prepared.width), std::min(box.bottom + 1, prepared.height)};
  }
  return pieces;
}

bool has_lines(std::span<const Piece> pieces) {
  return std::ranges::count(pieces, Piece::Follows::kLineBreak, &Piece::follows) > 1;
}

Reading join_pieces(std::span<const Piece> pieces, std::span<const Reading> readings) {
  Reading joined{{}, {}, 1};
  const auto put = [&](const std::string& token, float certainty = 1) {
    joined.tokens.push_back(token);
    joined.certainties.push_back(certainty);
  };
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const auto& [tokens, certainties, certainty, sources] = readings[i];
    if (pieces[i].follows == Piece::Follows::kWideGap) put("\\quad");
    if (pieces[i].follows == Piece::Follows::kLineBreak && has_lines(pieces)) {
      put(i == 0 ? "\\begin{aligned}" : "\\\\");
      put("&");
    }
    // A script that starts a piece must not become a second one on the last piece's end.
    if (!tokens.empty() && is_script(role_of(tokens.front()))) {
      put("{");
      put("}");
    }
    for (std::size_t at = 0; at < tokens.size(); ++at) put(tokens[at], certainties[at]);
    joined.certainty *= certainty;
    joined.sources.insert(joined.sources.end(), sources.begin(), sources.end());
  }
  if (has_lines(pieces)) put("\\end{aligned}");
  return joined;
}

}  // namespace recto
