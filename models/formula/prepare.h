#pragma once

#include <optional>
#include <vector>

#include "recto/io/image.h"

namespace recto {

struct Point {
  double x = 0;
  double y = 0;
};

struct PreparedFormula {
  // Grey, black on white, with sides that are whole patches.
  Image image;
  double scale_x = 1;
  double scale_y = 1;
  Point corner;  // of the formula's ink
};

// A formula at the size that it has in its image.
struct FoundFormula {
  Image ink;                 // black on white, with wide gaps narrowed
  std::vector<int> columns;  // the column of the image that each of the ink's comes from
  std::vector<int> rows;     // likewise
  double glyph_height;       // of an ordinary letter

  // Throws if the result would be too large to be one formula.
  PreparedFormula scaled_to(double wanted_glyph_height) const;

  // Where a point of the image lies in a result of scaled_to().
  Point locate(Point point, const PreparedFormula& prepared) const;
};

// Empty if the image has no ink.
std::optional<FoundFormula> find_formula(const Image& image);

// Both steps.
std::optional<PreparedFormula> prepare_formula(const Image& image, double glyph_height);

// What doc2tex's models take: grey, padded with white to the right and below.
Image pad_formula(const Image& image, int multiple);

bool is_blank(const Image& image);

}  // namespace recto
