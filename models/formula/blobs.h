#pragma once

#include <vector>

#include "recto/io/image.h"

namespace recto {

// Low, so that a letter's hairlines keep it in one piece at 70 dpi.
inline constexpr int kInkThreshold = 72;

// A connected patch of ink: usually one glyph, or a part of one.
struct Blob {
  Box box;
  std::int64_t area = 0;
};

// Pixels that touch at a corner are connected.
std::vector<Blob> find_blobs(const Image& ink);

// The height of an ordinary letter or digit, in pixels. `blobs` must not be empty.
double typical_glyph_height(const std::vector<Blob>& blobs);

}  // namespace recto
