#include "recto/io/image.h"

#include <algorithm>
#include <array>

namespace recto {
namespace {

std::array<int, 3> colour_on_white(const std::uint8_t* pixel, int channels) {
  const int step = channels >= 3 ? 1 : 0;
  const int alpha = channels % 2 == 0 ? pixel[channels - 1] : 255;
  std::array<int, 3> colour{};
  for (int& value : colour) {
    value = (*pixel * alpha + 255 * (255 - alpha) + 127) / 255;
    pixel += step;
  }
  return colour;
}

}  // namespace

Image Image::filled(int width, int height, std::uint8_t value, int channels) {
  const std::size_t size = static_cast<std::size_t>(width) * height * channels;
  return {width, height, channels, std::vector<std::uint8_t>(size, value)};
}

Image to_grey(const Image& image) {
  if (image.channels == 1) return image;
  Image grey = Image::filled(image.width, image.height, 0);
  for (std::size_t i = 0; i < grey.pixels.size(); ++i) {
    const auto [r, g, b] = colour_on_white(&image.pixels[i * image.channels], image.channels);
    grey.pixels[i] = static_cast<std::uint8_t>(luma(r, g, b));
  }
  return grey;
}

Image to_rgb(const Image& image) {
  if (image.channels == 3) return image;
  Image rgb = Image::filled(image.width, image.height, 0, 3);
  for (std::size_t i = 0; i < rgb.pixels.size() / 3; ++i) {
    std::ranges::copy(colour_on_white(&image.pixels[i * image.channels], image.channels),
                      &rgb.pixels[i * 3]);
  }
  return rgb;
}

}  // namespace recto
