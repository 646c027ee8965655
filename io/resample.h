#pragma once

#include "recto/io/image.h"

namespace recto {

// Scales `region` of the image to width x height with an antialiased Catmull-Rom filter. Pixels
// are summed as integers, so the result is the same on every CPU.
Image resample(const Image& image, Box region, int width, int height);

// `region` of the image, as it is.
Image crop(const Image& image, Box region);

// The image scaled so that its longer side is `side`, or as it is if it is no larger.
Image reduce_to_side(Image image, int side);

}  // namespace recto
