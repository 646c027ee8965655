#pragma once

#include <optional>
#include <vector>

#include "recto/io/image.h"
#include "recto/models/formula/skew.h"

namespace recto {

struct PreparedFormula {
  // Grey, black on white, with sides that are whole patches.
  Image image;
  double scale_x = 1;
  double scale_y = 1;
  Point corner;  // of the formula's ink
};

// A formula at the size that it has in its image.
struct FoundFormula {
  Image ink;            // black on white, level, and with wide gaps narrowed
  double glyph_height;  // of an ordinary letter
  bool is_faint;        // all of it or a term, so that strokes may have been lost

  // The way from the image to the ink: what lies inside any frames is cut out and levelled, and
  // these columns and rows of it are kept.
  Box interior;
  Levelling levelling;
  std::vector<int> columns;
  std::vector<int> rows;

  // Throws if the result would be too large to be one formula.
  PreparedFormula scaled_to(double wanted_glyph_height) const;

  // Where a point of the image lies in a result of scaled_to().
  Point locate(Point point, const PreparedFormula& prepared) const;
};

// Empty if the image has no ink. Throws if it is prose.
std::optional<FoundFormula> find_formula(const Image& image);

// What doc2tex's models take: grey, padded with white to the right and below.
Image pad_formula(const Image& image, int multiple);

bool is_blank(const Image& image);

// Whether the image is of one colour, and so holds nothing that is too faint to be found.
bool is_uniform(const Image& image);

}  // namespace recto
