#include "recto/models/formula/prepare.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "recto/io/resample.h"
#include "recto/models/formula/blobs.h"
#include "recto/models/formula/frame.h"
#include "recto/models/formula/ink.h"
#include "recto/models/formula/lines.h"
#include "recto/tensor/tensor.h"

namespace recto {
namespace {

constexpr int kMostNestedFrames = 3;
constexpr int kMargin = 2;
constexpr int kPatchWidth = 8;
constexpr int kPatchHeight = 16;
// Smaller type than this cannot be read, so enlarging it further only costs time.
constexpr double kLeastGlyphHeight = 3.5;
// In glyph heights. Larger gaps, as before an equation number, would only cost time.
constexpr double kWidestGap = 8;
constexpr double kTallestGap = 1.1;
// Self-attention's cost grows with the square of the area.
constexpr std::int64_t kMostPixels = 1 << 20;

constexpr const char* kAdvice = "crop the image to one formula, or give the page to `recto page`";
// In grey levels. Below this, hairlines and dots are within a scanner's noise.
constexpr int kFaintContrast = 32;

void check_size(std::int64_t width, std::int64_t height) {
  if (width * height <= kMostPixels) return;
  throw std::runtime_error("too large for one formula: " + std::to_string(width) + " x " +
                           std::to_string(height) + " pixels at reading size, and the limit is " +
                           std::to_string(kMostPixels) + "; " + kAdvice);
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
struct Interior {
  Box region;
  Ink ink;
  std::vector<Blob> blobs;
};

Interior inside_frames(const Image& image) {
  Interior interior{image.box(), find_ink(image), {}};
  interior.blobs = find_blobs(interior.ink.amounts);
  for (int depth = 0; depth < kMostNestedFrames; ++depth) {
    const std::optional<Box> inner = find_frame(interior.ink.amounts, interior.blobs);
    if (!inner) break;
    const int width = inner->width();
    const int height = inner->height();
    const int left = interior.region.left + inner->left;
    const int top = interior.region.top + inner->top;
    interior.region = {left, top, left + width, top + height};
    interior.ink = find_ink(crop(image, interior.region));
    interior.blobs = find_blobs(interior.ink.amounts);
    // What round corners leave behind.
    std::erase_if(interior.blobs, [&](const Blob& blob) {
      return (blob.box.left == 0 || blob.box.right == width) &&
             (blob.box.top == 0 || blob.box.bottom == height) &&
             2 * longer_side(blob.box) < std::min(width, height);
    });
  }
  return interior;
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

// The box's columns or rows, without the middle of each gap between blobs that exceeds `gap`.
std::vector<int> without_gaps(const std::vector<Box>& blobs, const Box& box, int Box::*start,
                              int Box::*end, double gap) {
  const int reach = static_cast<int>(std::ceil(gap / 2));
  std::vector<bool> is_kept(box.*end - box.*start);
  for (const Box& blob : blobs) {
    std::fill(is_kept.begin() + (std::max(blob.*start - reach, box.*start) - box.*start),
              is_kept.begin() + (std::min(blob.*end + reach, box.*end) - box.*start), true);
  }
  std::vector<int> kept;
  for (int at = box.*start; at < box.*end; ++at) {
    if (is_kept[at - box.*start]) kept.push_back(at);
  }
  return kept;
}

// Dark on white, also where the rows and columns reach past the image's edge.
Image gathered_and_inverted(const Image& ink, const std::vector<int>& columns,
                            const std::vector<int>& rows) {
  Image crop = Image::filled(static_cast<int>(columns.size()), static_cast<int>(rows.size()), 255);
  for (int y = 0; y < crop.height; ++y) {
    if (rows[y] < 0 || rows[y] >= ink.height) continue;
    const std::uint8_t* row = ink.row(rows[y]);
    std::ranges::transform(columns, crop.row(y),
                           [&](int x) { return x >= 0 && x < ink.width ? 255 - row[x] : 255; });
  }
  return crop;
}

// Whether some letter is too pale to have been taken for ink.
bool has_faint_term(Image ink, const std::vector<Blob>& blobs, double glyph_height) {
  for (std::uint8_t& value : ink.pixels) value = value >= kInkThreshold / 3 ? 255 : 0;
  return std::ranges::any_of(find_blobs(ink), [&](const Blob& pale) {
    return pale.box.height() > 0.6 * glyph_height && pale.box.width() > 0.4 * glyph_height &&
           std::ranges::none_of(blobs, [&](const Blob& dark) {
             return enclosing(pale.box, dark.box).area() == pale.box.area();
           });
  });
}

double place_among(const std::vector<int>& kept, double at) {
  const auto nearest = std::upper_bound(kept.begin() + 1, kept.end(), at) - 1;
  return static_cast<double>(nearest - kept.begin()) + (at - *nearest);
}

}  // namespace

std::optional<FoundFormula> find_formula(const Image& image) {
  auto [region, found, blobs] = inside_frames(image);
  Image& ink = found.amounts;
  remove_slivers(ink, blobs);
  const auto is_speck = [](const Blob& blob) { return longer_side(blob.box) <= 2; };
  if (std::ranges::all_of(blobs, is_speck)) return std::nullopt;

  const auto type_size = [](const std::vector<Blob>& glyphs) {
    return std::max(typical_glyph_height(glyphs), kLeastGlyphHeight);
  };
  double glyph_height = type_size(blobs);
  Levelling levelling;
  if (const double slope = find_skew(ink, blobs, glyph_height); slope != 0) {
    levelling = Levelling(ink.box(), slope);
    ink = levelling.apply(ink);
    blobs = find_blobs(ink);
    if (blobs.empty()) return std::nullopt;
    glyph_height = type_size(blobs);
  }
  if (is_prose(blobs, glyph_height)) {
    throw std::runtime_error(std::string("this is text, not one formula; ") + kAdvice);
  }

  const Box box = ink_bounds(blobs, glyph_height);
  std::vector<Box> inside;
  for (const Blob& blob : blobs) {
    if (enclosing(box, blob.box).area() == box.area()) inside.push_back(blob.box);
  }
  std::vector<int> columns =
      without_gaps(inside, box, &Box::left, &Box::right, kWidestGap * glyph_height);
  std::vector<int> rows =
      without_gaps(inside, box, &Box::top, &Box::bottom, kTallestGap * glyph_height);
  Image gathered = gathered_and_inverted(ink, columns, rows);
  const bool is_faint =
      found.contrast < kFaintContrast || has_faint_term(std::move(ink), blobs, glyph_height);
  return FoundFormula{std::move(gathered), glyph_height,       is_faint,       region,
                      levelling,           std::move(columns), std::move(rows)};
}

PreparedFormula FoundFormula::scaled_to(double wanted_glyph_height) const {
  const double scale = wanted_glyph_height / glyph_height;
  const int width = std::max(1, static_cast<int>(std::lround(ink.width * scale)));
  const int height = std::max(1, static_cast<int>(std::lround(ink.height * scale)));
  const int padded_width = round_up(width + 2 * kMargin, kPatchWidth);
  const int padded_height = round_up(height, kPatchHeight);
  check_size(padded_width, padded_height);

  const Image scaled = resample(ink, ink.box(), width, height);
  const int top = (padded_height - height) / 2;
  return {pasted_on_white(scaled, kMargin, top, padded_width, padded_height),
          static_cast<double>(width) / ink.width,
          static_cast<double>(height) / ink.height,
          {kMargin, static_cast<double>(top)}};
}

Point FoundFormula::locate(Point point, const PreparedFormula& prepared) const {
  point = levelling.apply(Point{point.x - interior.left, point.y - interior.top});
  return {prepared.corner.x + place_among(columns, point.x) * prepared.scale_x,
          prepared.corner.y + place_among(rows, point.y) * prepared.scale_y};
}

Image pad_formula(const Image& image, int multiple) {
  const int width = round_up(image.width, multiple);
  const int height = round_up(image.height, multiple);
  check_size(width, height);
  return pasted_on_white(to_grey(image), 0, 0, width, height);
}

bool is_blank(const Image& image) {
  return std::ranges::max(find_ink(image).amounts.pixels) == 0;
}

bool is_uniform(const Image& image) {
  return find_ink(image).contrast == 0;
}

}  // namespace recto
