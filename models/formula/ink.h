#pragma once

#include "recto/io/image.h"

namespace recto {

struct Ink {
  // How much each pixel holds, from 0 (ground) to 255. All zero for a blank image.
  Image amounts;
  // In levels of the original, by which its strokes, or the marks of a blank image, stand out.
  int contrast = 0;
};

// Whatever the colours of ink and ground, and also when the glyphs exist only in the alpha channel.
Ink find_ink(const Image& image);

}  // namespace recto
