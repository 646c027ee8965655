#include "recto/models/formula/prepare.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "recto/io/resample.h"
#include "recto/models/formula/blobs.h"
#include "recto/models/formula/ink.h"
#include "recto/models/formula/panel.h"
#include "recto/tensor/tensor.h"

namespace recto {
namespace {

constexpr int kMostNestedPanels = 3;
constexpr int kMargin = 2;
constexpr int kPatchWidth = 8;
constexpr int kPatchHeight = 16;
// Smaller type than this cannot be read, so enlarging it further only costs time.
constexpr double kLeastGlyphHeight = 3.5;
// Self-attention's cost grows with the square of the area.
constexpr std::int64_t kMostPixels = 1 << 20;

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

int longer_side(const Box& box) {
  return std::max(box.width(), box.height());
}

// The ink of the part of an image that holds the formula.
struct Panel {
  Box region;
  Image ink;
  std::vector<Blob> blobs;
};

Panel innermost_panel(const Image& image) {
  Panel panel{image.box(), find_ink(image), {}};
  panel.blobs = find_blobs(panel.ink);
  for (int depth = 0; depth < kMostNestedPanels; ++depth) {
    const std::optional<Box> inner = find_panel(panel.ink, panel.blobs);
    if (!inner) break;
    const int width = inner->width();
    const int height = inner->height();
    const int left = panel.region.left + inner->left;
    const int top = panel.region.top + inner->top;
    panel.region = {left, top, left + width, top + height};
    panel.ink = find_ink(crop(image, panel.region));
    panel.blobs = find_blobs(panel.ink);
    // What round corners leave behind.
    std::erase_if(panel.blobs, [&](const Blob& blob) {
      return (blob.box.left == 0 || blob.box.right == width) &&
             (blob.box.top == 0 || blob.box.bottom == height) &&
             2 * longer_side(blob.box) < std::min(width, height);
    });
  }
  return panel;
}

// The box around the glyphs, with the dots that are near enough to be theirs and not dust.
Box ink_bounds(const std::vector<Blob>& blobs, double glyph_height) {
  Box glyphs = std::ranges::max(blobs, {}, &Blob::area).box;
  for (const Blob& blob : blobs) {
    if (longer_side(blob.box) > 0.4 * glyph_height) glyphs = enclosing(glyphs, blob.box);
  }
  Box box = glyphs;
  for (const Blob& blob : blobs) {
    const Box with = enclosing(glyphs, blob.box);
    if (100 * static_cast<double>(blob.area) >= glyph_height * glyph_height &&
        with.width() - glyphs.width() < 6 * glyph_height &&
        with.height() - glyphs.height() < 2 * glyph_height) {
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

std::optional<FoundFormula> find_formula(const Image& image) {
  const auto [region, ink, blobs] = innermost_panel(image);
  const auto is_speck = [](const Blob& blob) { return longer_side(blob.box) <= 2; };
  if (std::ranges::all_of(blobs, is_speck)) return std::nullopt;

  const double glyph_height = std::max(typical_glyph_height(blobs), kLeastGlyphHeight);
  const Box box = ink_bounds(blobs, glyph_height);
  return FoundFormula{cropped_and_inverted(ink, box),
                      {region.left + box.left, region.top + box.top, region.left + box.right,
                       region.top + box.bottom},
                      glyph_height};
}

PreparedFormula FoundFormula::scaled_to(double wanted_glyph_height) const {
  const double scale = wanted_glyph_height / glyph_height;
  const int width = std::max(1, static_cast<int>(std::lround(box.width() * scale)));
  const int height = std::max(1, static_cast<int>(std::lround(box.height() * scale)));
  const int padded_width = round_up(width + 2 * kMargin, kPatchWidth);
  const int padded_height = round_up(height, kPatchHeight);
  check_size(padded_width, padded_height);

  const Image scaled = resample(ink, ink.box(), width, height);
  const int top = (padded_height - height) / 2;
  const double scale_x = static_cast<double>(width) / box.width();
  const double scale_y = static_cast<double>(height) / box.height();
  return {pasted_on_white(scaled, kMargin, top, padded_width, padded_height), scale_x, scale_y,
          kMargin - box.left * scale_x, top - box.top * scale_y};
}

std::optional<PreparedFormula> prepare_formula(const Image& image, double glyph_height) {
  const std::optional<FoundFormula> found = find_formula(image);
  return found ? std::optional(found->scaled_to(glyph_height)) : std::nullopt;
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
