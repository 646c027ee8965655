#include "recto/io/light_ink.h"

namespace recto {

bool has_light_ink(const Image& image) {
  if (!image.has_alpha()) return false;
  Box box{image.width, image.height, 0, 0};
  std::int64_t opacity = 0;
  std::int64_t dark_opacity = 0;
  for (int y = 0; y < image.height; ++y) {
    const std::uint8_t* pixel = image.row(y);
    for (int x = 0; x < image.width; ++x, pixel += image.channels) {
      const int alpha = pixel[image.channels - 1];
      if (alpha == 0) continue;
      const std::uint32_t grey =
          image.channels == 2 ? pixel[0] : luma(pixel[0], pixel[1], pixel[2]);
      box = enclosing(box, {x, y, x + 1, y + 1});
      opacity += alpha;
      if (grey < 128) dark_opacity += alpha;
    }
  }
  // A leaf that was cut out of its surroundings is light too, but is solid or has dark writing.
  const std::int64_t solid = 255 * box.area();
  return 100 * dark_opacity < opacity && 4 * opacity < 3 * solid;
}

Image alpha_as_ink(const Image& image) {
  Image grey = Image::filled(image.width, image.height, 0);
  for (std::size_t i = 0; i < grey.pixels.size(); ++i) {
    grey.pixels[i] = static_cast<std::uint8_t>(255 - image.pixels[(i + 1) * image.channels - 1]);
  }
  return grey;
}

}  // namespace recto
