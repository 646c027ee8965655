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

// Crops to the ink and scales it so that an ordinary letter is `glyph_height` pixels high. Empty if
// the image has no ink. Throws if the result would be too large to be one formula.
std::optional<PreparedFormula> prepare_formula(const Image& image, double glyph_height);

// What doc2tex's models take: grey, padded with white to the right and below.
Image pad_formula(const Image& image, int multiple);

bool is_blank(const Image& image);

}  // namespace recto
