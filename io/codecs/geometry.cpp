#include "recto/io/codecs/geometry.h"

#include <algorithm>
#include <cmath>

#include "recto/io/codecs/page_builder.h"
#include "recto/io/resample.h"
#include "recto/tensor/tensor.h"

namespace recto::codecs {
namespace {

// A fine fax, at 204 x 196 dpi, is near enough to square, and the coarsest is 408 x 98. Beyond
// that, a resolution is taken for a mistake.
constexpr double kLeastStretch = 1.05;
constexpr double kMostStretch = 5;

// The coarser axis is stretched, which loses nothing.
Image with_square_pixels(Image image, const Geometry& geometry, const DecodeOptions& options) {
  const auto [coarse, fine] = std::minmax(geometry.x_resolution, geometry.y_resolution);
  if (!(fine > coarse * kLeastStretch && fine <= coarse * kMostStretch)) return image;
  const auto width = static_cast<int>(std::lround(image.width * fine / geometry.x_resolution));
  const auto height = static_cast<int>(std::lround(image.height * fine / geometry.y_resolution));
  const int reduction = reduction_for(width, height, options);
  return resample(image, image.box(), divide_up(width, reduction), divide_up(height, reduction));
}

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::ptrdiff_t channels = image.channels;
  std::ptrdiff_t across = from_right ? -channels : channels;
  std::ptrdiff_t down = image.width * (from_bottom ? -channels : channels);
  const std::uint8_t* origin =
      image.row(from_bottom ? image.height - 1 : 0) + (from_right ? image.width - 1 : 0) * channels;
  if (transposed) std::swap(across, down);

  Image result = Image::filled(transposed ? image.height : image.width,
                               transposed ? image.width : image.height, 0, image.channels);
  for (int y = 0; y < result.height; ++y) {
    std::uint8_t* target = result.row(y);
    for (std::ptrdiff_t channel = 0; channel < channels; ++channel) {
      const std::uint8_t* source = origin + y * down + channel;
      for (int x = 0; x < result.width; ++x) target[x * channels + channel] = source[x * across];
    }
  }
  return result;
}

}  // namespace

Image as_displayed(Image image, const Geometry& geometry, const DecodeOptions& options) {
  return upright(with_square_pixels(std::move(image), geometry, options), geometry.orientation);
}

}  // namespace recto::codecs
