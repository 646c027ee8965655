#include "recto/models/formula/ink.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "recto/io/resample.h"
#include "recto/models/histogram.h"
#include "recto/tensor/tensor.h"

namespace recto {
namespace {

// A smaller step from the ground than this is shading or noise.
constexpr int kLeastContrast = 6;
// The median is the ground, so this percentile lies within its noise even in a tight crop.
constexpr int kGroundPercentile = 62;

using Colour = std::array<int, 3>;

// Eighths. Brightness counts for more than hue, which JPEG blurs and highlights change.
constexpr Colour kBrightness{2, 5, 1};

// Calls visit(index, colour, alpha) for each pixel.
template <typename Visit>
void for_each_pixel(const Image& image, Visit visit) {
  const std::ptrdiff_t step = image.channels >= 3 ? 1 : 0;
  const bool has_alpha = image.has_alpha();
  const std::size_t count = image.pixels.size() / image.channels;
  const std::uint8_t* pixel = image.pixels.data();
  for (std::size_t i = 0; i < count; ++i, pixel += image.channels) {
    visit(i, Colour{pixel[0], pixel[step], pixel[2 * step]},
          has_alpha ? pixel[image.channels - 1] : 255);
  }
}

Image alpha_channel(const Image& image) {
  Image alpha = Image::filled(image.width, image.height, 0);
  for_each_pixel(image, [&](std::size_t i, const Colour&, int value) { alpha.pixels[i] = value; });
  return alpha;
}

// Whether the visible pixels form a solid card, as a window with round corners does. Glyphs on a
// transparent ground leave most of their bounding box empty.
bool is_solid_card(const Image& alpha) {
  const int half = *std::ranges::max_element(alpha.pixels) / 2;
  Box box{alpha.width, alpha.height, 0, 0};
  std::int64_t visible = 0;
  for (int y = 0; y < alpha.height; ++y) {
    for (int x = 0; x < alpha.width; ++x) {
      if (alpha.row(y)[x] <= half) continue;
      box = enclosing(box, {x, y, x + 1, y + 1});
      ++visible;
    }
  }
  return visible > 0 && 10 * visible >= 8 * box.area();
}

Colour median_colour(const Image& image) {
  std::array<Histogram, 3> channels;
  for_each_pixel(image, [&](std::size_t, const Colour& colour, int alpha) {
    if (alpha < 128) return;
    for (int c = 0; c < 3; ++c) channels[c].add(colour[c]);
  });
  return {channels[0].percentile(50), channels[1].percentile(50), channels[2].percentile(50)};
}

// How far each pixel has moved from the ground's colour toward the ink's. Measuring along that one
// direction keeps the bright halos of JPEG and of sharpening from counting as dark ink.
Image contrast_with_ground(const Image& image, const Colour& ground) {
  std::array<std::int64_t, 3> toward_ink{};
  for_each_pixel(image, [&](std::size_t, const Colour& colour, int alpha) {
    if (alpha < 128 || colour == ground) return;
    std::int64_t distance = 0;
    for (int c = 0; c < 3; ++c) distance += kBrightness[c] * std::abs(colour[c] - ground[c]);
    distance /= 8;
    for (int c = 0; c < 3; ++c) toward_ink[c] += (colour[c] - ground[c]) * distance * distance;
  });

  for (int c = 0; c < 3; ++c) toward_ink[c] *= kBrightness[c];
  const std::int64_t length = std::max<std::int64_t>(
      1, std::abs(toward_ink[0]) + std::abs(toward_ink[1]) + std::abs(toward_ink[2]));
  Colour weights{};
  for (int c = 0; c < 3; ++c) {
    weights[c] =
        static_cast<int>(4096.0 * static_cast<double>(toward_ink[c]) / static_cast<double>(length));
  }
  Image contrast = Image::filled(image.width, image.height, 0);
  for_each_pixel(image, [&](std::size_t i, const Colour& colour, int alpha) {
    int sum = 2048;
    for (int c = 0; c < 3; ++c) sum += (colour[c] - ground[c]) * weights[c];
    contrast.pixels[i] = alpha < 128 ? 0 : std::clamp(sum >> 12, 0, 255);
  });
  return contrast;
}

// Takes away the slow changes that uneven light adds to a scan or a photograph.
void remove_shading(Image& contrast) {
  const int side = std::max(24, std::min(contrast.width, contrast.height) / 2);
  Image shade = Image::filled(divide_up(contrast.width, side), divide_up(contrast.height, side), 0);
  const auto top_of = [&](std::int64_t row) {
    return static_cast<int>(row * contrast.height / shade.height);
  };
  for (int row = 0; row < shade.height; ++row) {
    std::vector<Histogram> cells(shade.width);
    for (int y = top_of(row); y < top_of(row + 1); ++y) {
      for (std::int64_t x = 0; x < contrast.width; ++x) {
        cells[x * shade.width / contrast.width].add(contrast.row(y)[x]);
      }
    }
    std::ranges::transform(cells, shade.row(row),
                           [](const Histogram& cell) { return cell.percentile(30); });
  }
  shade = resample(shade, shade.box(), contrast.width, contrast.height);
  std::ranges::transform(contrast.pixels, shade.pixels, contrast.pixels.begin(),
                         [](int value, int ground) { return std::max(0, value - ground); });
}

// Maps the ground's noise to 0 and the cores of strokes to 255. All is 0 if nothing stands out.
Ink stretched(Image contrast) {
  Histogram histogram(contrast, contrast.box());
  if (histogram.percentile(kGroundPercentile) > 0) {
    remove_shading(contrast);
    histogram = Histogram(contrast, contrast.box());
  }
  const int noise = 6 * histogram.percentile(kGroundPercentile);
  const int darkest = histogram.percentile(100);
  int floor = std::min(noise, darkest / 3);
  // A highlight is a faint, even tone that covers more than the glyphs do.
  for (int tone = darkest / 3; tone > floor + 4; --tone) {
    const std::int64_t covered = histogram.count_from(tone - 2) - histogram.count_from(tone + 1);
    if (covered > histogram.count_from(darkest / 2)) floor = tone;
  }
  const int peak = histogram.percentile(90, (darkest + floor) / 2);
  const bool has_ink = peak >= kLeastContrast + std::min(3 * noise, 44);
  std::array<std::uint8_t, 256> table{};
  for (int value = floor; has_ink && value < 256; ++value) {
    table[value] = std::min(255, (value - floor) * 255 / (peak - floor));
  }
  for (std::uint8_t& value : contrast.pixels) value = table[value];
  return {std::move(contrast), peak};
}

// A term picked out in orange on white, or blue on black, is vivid but differs little in
// brightness. A vivid area that is larger than the ink is a highlight instead.
void add_coloured_terms(const Image& image, const Colour& ground, Image& ink) {
  Image with_terms = ink;
  std::int64_t inked = 0;
  std::int64_t added = 0;
  for_each_pixel(image, [&](std::size_t i, const Colour& colour, int alpha) {
    const auto [least, most] =
        std::minmax({colour[0] - ground[0], colour[1] - ground[1], colour[2] - ground[2]});
    const int vividness = alpha < 128 ? 0 : std::min(most - least, 255);
    inked += ink.pixels[i] > 160 ? 1 : 0;
    added += vividness > 160 && 2 * ink.pixels[i] < vividness ? 1 : 0;
    with_terms.pixels[i] = std::max<int>(ink.pixels[i], vividness);
  });
  if (added < inked && 50 * added > inked) ink = std::move(with_terms);
}

Ink ink_by_colour(const Image& image) {
  const Colour ground = median_colour(image);
  Ink ink = stretched(contrast_with_ground(image, ground));
  if (image.channels >= 3) add_coloured_terms(image, ground, ink.amounts);
  return ink;
}

}  // namespace

Ink find_ink(const Image& image) {
  if (!image.has_alpha()) return ink_by_colour(image);
  Image alpha = alpha_channel(image);
  if (is_solid_card(alpha)) {
    Ink ink = ink_by_colour(image);
    // A card of one colour that fills the image is blank; a smaller one is a glyph such as a minus.
    if (std::ranges::max(ink.amounts.pixels) > 0 || alpha.pixels.front() > 0) return ink;
  }
  return stretched(std::move(alpha));
}

}  // namespace recto
