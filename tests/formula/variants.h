#pragma once

#include <array>

#include "recto/io/decode.h"
#include "recto/io/resample.h"
#include "recto/models/formula/prepare.h"
#include "support/test.h"

// One formula, in the forms that people paste it in.
namespace recto::test {

using Rgba = std::array<int, 4>;

inline Image sample_formula(const std::string& name) {
  return to_grey(read_image(source_path("samples/formulas/" + name + ".png")));
}

inline Image awkward_formula(const std::string& name) {
  return to_grey(read_image(source_path("tests/data/formulas/" + name + ".png")));
}

inline std::optional<PreparedFormula> prepare_formula(const Image& image, double glyph_height) {
  const std::optional<FoundFormula> found = find_formula(image);
  return found ? std::optional(found->scaled_to(glyph_height)) : std::nullopt;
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

// Copies in rows and columns, on white.
inline Image tiled(const Image& grey, int rows, int columns) {
  Image tiles = Image::filled(grey.width * columns, grey.height * rows, 255);
  for (int y = 0; y < tiles.height; ++y) {
    for (int x = 0; x < tiles.width; x += grey.width) {
      std::copy_n(grey.row(y % grey.height), grey.width, tiles.row(y) + x);
    }
  }
  return tiles;
}

inline Image zoomed(const Image& image, double factor) {
  return resample(image, image.box(), static_cast<int>(image.width * factor),
                  static_cast<int>(image.height * factor));
}

}  // namespace recto::test
