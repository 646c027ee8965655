#pragma once

#include <array>

#include "recto/io/decode.h"
#include "recto/io/resample.h"
#include "support/test.h"

// One formula, in the forms that people paste it in.
namespace recto::test {

using Rgba = std::array<int, 4>;

inline Image sample_formula(const std::string& name) {
  return to_grey(read_image(source_path("samples/formulas/" + name + ".png")));
}

inline Image painted(const Image& grey, Rgba ink, Rgba ground) {
  Image image = Image::filled(grey.width, grey.height, 0, 4);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) {
    const int light = grey.pixels[i / 4];
    image.pixels[i] = (ground[i % 4] * light + ink[i % 4] * (255 - light) + 127) / 255;
  }
  return image;
}

inline Image with_margin(const Image& image, int margin, std::uint8_t value) {
  Image wider =
      Image::filled(image.width + 2 * margin, image.height + 2 * margin, value, image.channels);
  for (int y = 0; y < image.height; ++y) {
    std::copy_n(image.row(y), image.row_size(), wider.row(y + margin) + margin * image.channels);
  }
  return wider;
}

inline Image zoomed(const Image& image, double factor) {
  return resample(image, image.box(), static_cast<int>(image.width * factor),
                  static_cast<int>(image.height * factor));
}

}  // namespace recto::test
