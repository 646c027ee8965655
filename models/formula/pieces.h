#pragma once

#include <span>
#include <vector>

#include "recto/io/image.h"
#include "recto/models/formula/vote.h"

namespace recto {

struct Piece {
  enum class Follows { kLineBreak, kWideGap, kNarrowGap };

  Box box;
  Follows follows = Follows::kLineBreak;
};

// Cuts a prepared formula that is larger than those in training into its lines, and long lines into
// parts, in reading order. Cuts go through blank space only. A small formula is one piece.
std::vector<Piece> cut_into_pieces(const Image& prepared, double glyph_height);

// Whether there are several.
bool has_lines(std::span<const Piece> pieces);

// One formula from each piece's reading. Several lines are aligned on the left.
Reading join_pieces(std::span<const Piece> pieces, std::span<const Reading> readings);

}  // namespace recto
