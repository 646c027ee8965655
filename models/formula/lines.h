#pragma once

#include <vector>

#include "recto/models/formula/blobs.h"

namespace recto {

// In glyph heights: a large operator, or a bracket that has grown.
inline constexpr double kTallSymbol = 1.7;

// Blobs with no blank row between them, with the numerators, limits and accents that hang on them.
struct TextLine {
  Box box;
  std::vector<Box> blobs;
};

// From top to bottom.
std::vector<TextLine> find_lines(std::vector<Blob> blobs, double glyph_height);

// Whether the blobs are many, close together, and all but free of the bars that formulas have.
bool is_prose(const std::vector<Blob>& blobs, double glyph_height);

// Erases what a crop has cut off the lines above and below the formula, from the ink and the blobs.
void remove_slivers(Image& ink, std::vector<Blob>& blobs);

}  // namespace recto
