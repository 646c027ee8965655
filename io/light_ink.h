#pragma once

#include "recto/io/image.h"

namespace recto {

// Whether the image is light writing on a transparent ground, which white paper would hide.
bool has_light_ink(const Image& image);

// Black where the image is opaque and white where it is transparent, in one channel.
Image alpha_as_ink(const Image& image);

}  // namespace recto
