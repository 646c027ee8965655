#pragma once

#include "recto/io/image.h"

namespace recto {

// How much ink each pixel holds, from 0 (ground) to 255, whatever the colours of ink and ground,
// and also when the glyphs exist only in the alpha channel. All zero for a blank image.
Image find_ink(const Image& image);

}  // namespace recto
