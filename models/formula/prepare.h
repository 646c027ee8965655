#pragma once

#include <optional>

#include "recto/io/image.h"

namespace recto {

struct PreparedFormula {
  // Grey, black on white, with sides that are whole patches.
  Image image;
  // A point (x, y) of the original lies at (x * scale_x + shift_x, y * scale_y + shift_y).
  double scale_x = 1;
  double scale_y = 1;
  double shift_x = 0;
  double shift_y = 0;
};

// A formula at the size that it has in its image.
struct FoundFormula {
  Image ink;            // black on white
  Box box;              // where that lies in the image
  double glyph_height;  // of an ordinary letter

  // Throws if the result would be too large to be one formula.
  PreparedFormula scaled_to(double wanted_glyph_height) const;
};

// Empty if the image has no ink.
std::optional<FoundFormula> find_formula(const Image& image);

// Both steps.
std::optional<PreparedFormula> prepare_formula(const Image& image, double glyph_height);

// What doc2tex's models take: grey, padded with white to the right and below.
Image pad_formula(const Image& image, int multiple);

bool is_blank(const Image& image);

}  // namespace recto
