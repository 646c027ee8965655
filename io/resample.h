#pragma once

#include "recto/io/image.h"

namespace recto {

// Scales `region` of the image to width x height with an antialiased Catmull-Rom filter. Pixels
// are summed as integers, so the result is the same on every CPU.
Image resample(const Image& image, Box region, int width, int height);

}  // namespace recto
