#pragma once

#include "recto/io/decode.h"

namespace recto::codecs {

// How the stored pixels lie on the page.
struct Geometry {
  int orientation = 1;  // as in EXIF and TIFF
  // Pixels to a unit of length, along and down the stored rows. Zero if the file does not say.
  double x_resolution = 0;
  double y_resolution = 0;
};

// The page upright, and with square pixels.
Image as_displayed(Image image, const Geometry& geometry, const DecodeOptions& options);

}  // namespace recto::codecs
