#include "recto/models/formula/prepare.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "recto/io/resample.h"
#include "recto/models/formula/blobs.h"
#include "recto/models/formula/ink.h"

namespace recto {
namespace {

// Low, so that a letter's hairlines keep it in one piece at 70 dpi.
constexpr int kInkThreshold = 72;
constexpr int kMargin = 2;
constexpr int kPatchWidth = 8;
constexpr int kPatchHeight = 16;
// Smaller type than this cannot be read, so enlarging it further only costs time.
constexpr double kLeastGlyphHeight = 3.5;
// Self-attention's cost grows with the square of the area.
constexpr std::int64_t kMostPixels = 1 << 20;

int round_up(int value, int multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

void check_size(std::int64_t width, std::int64_t height) {
  if (width * height <= kMostPixels) return;
  throw std::runtime_error("too large for one formula: " + std::to_string(width) + " x " +
                           std::to_string(height) + " pixels at reading size, and the limit is " +
                           std::to_string(kMostPixels) + "; crop the image to the formula");
}

Image pasted_on_white(const Image& grey, int left, int top, int width, int height) {
  Image canvas = Image::filled(width, height, 255);
  for (int y = 0; y < grey.height; ++y) {
    std::copy_n(grey.row(y), grey.width, canvas.row(top + y) + left);
  }
  return canvas;
}

// The box around everything but dust, which is smaller than a full stop.
Box ink_bounds(const std::vector<Blob>& blobs, double glyph_height) {
  const Blob largest = std::ranges::max(blobs, {}, &Blob::area);
  Box box = largest.box;
  for (const Blob& blob : blobs) {
    if (100 * static_cast<double>(blob.area) >= glyph_height * glyph_height) {
      box = enclosing(box, blob.box);
    }
  }
  // Strokes fade out just beyond the threshold.
  const int fringe = static_cast<int>(std::ceil(glyph_height / 12));
  return {box.left - fringe, box.top - fringe, box.right + fringe, box.bottom + fringe};
}

// Dark on white, also where the box reaches past the image's edge.
Image cropped_and_inverted(const Image& ink, Box box) {
  Image crop = Image::filled(box.width(), box.height(), 255);
  const int left = std::max(box.left, 0);
  const int right = std::min(box.right, ink.width);
  for (int y = std::max(box.top, 0); y < std::min(box.bottom, ink.height); ++y) {
    std::transform(ink.row(y) + left, ink.row(y) + right, crop.row(y - box.top) + (left - box.left),
                   [](std::uint8_t value) { return 255 - value; });
  }
  return crop;
}

}  // namespace

std::optional<PreparedFormula> prepare_formula(const Image& image, double glyph_height) {
  const Image ink = find_ink(image);
  const std::vector<Blob> blobs = find_blobs(ink, kInkThreshold);
  if (blobs.empty()) return std::nullopt;

  const double found_height = std::max(typical_glyph_height(blobs), kLeastGlyphHeight);
  const Box box = ink_bounds(blobs, found_height);
  const double scale = glyph_height / found_height;
  const int width = std::max(1, static_cast<int>(std::lround(box.width() * scale)));
  const int height = std::max(1, static_cast<int>(std::lround(box.height() * scale)));
  const int padded_width = round_up(width + 2 * kMargin, kPatchWidth);
  const int padded_height = round_up(height, kPatchHeight);
  check_size(padded_width, padded_height);

  const Image scaled =
      resample(cropped_and_inverted(ink, box), {0, 0, box.width(), box.height()}, width, height);
  const int top = (padded_height - height) / 2;
  const double scale_x = static_cast<double>(width) / box.width();
  const double scale_y = static_cast<double>(height) / box.height();
  return PreparedFormula{pasted_on_white(scaled, kMargin, top, padded_width, padded_height),
                         scale_x, scale_y, kMargin - box.left * scale_x, top - box.top * scale_y};
}

Image pad_formula(const Image& image, int multiple) {
  const int width = round_up(image.width, multiple);
  const int height = round_up(image.height, multiple);
  check_size(width, height);
  return pasted_on_white(to_grey(image), 0, 0, width, height);
}

bool is_blank(const Image& image) {
  return std::ranges::max(find_ink(image).pixels) == 0;
}

}  // namespace recto
