#pragma once

#include <vector>

#include "recto/io/image.h"
#include "recto/models/formula/blobs.h"

namespace recto {

struct Point {
  double x = 0;
  double y = 0;
};

// Turns an image about its middle, so that lines of a given slope become level.
class Levelling {
 public:
  Levelling() = default;
  Levelling(const Box& image, double slope);

  // The canvas grows to hold the corners.
  Image apply(const Image& ink) const;
  Point apply(Point point) const;

 private:
  double cosine_ = 1;
  double sine_ = 0;
  Point middle_;
  Point new_middle_;
};

// The slope of a formula's bars and baselines, up to 15 degrees. Zero without clear evidence.
double find_skew(const Image& ink, const std::vector<Blob>& blobs, double glyph_height);

}  // namespace recto
