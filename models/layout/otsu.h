#pragma once

#include "recto/io/image.h"

namespace recto {

// Otsu's threshold: the grey level that best splits the pixels into those up to it and those above.
// It is -1 where there is only one level.
int otsu_threshold(const Image& grey);

// Black up to Otsu's threshold and white above it. An image of one grey level comes out white.
Image binarise(Image grey);

}  // namespace recto
