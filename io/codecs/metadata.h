#pragma once

#include "recto/io/codecs/geometry.h"
#include "recto/io/file.h"

namespace recto::codecs {

// What a file says beside its pixels. Damaged metadata says nothing.
struct Metadata {
  Geometry geometry;
  // The frames of an animated PNG, or the codestreams of a JPX file, after the first.
  int later_images = 0;
};

// Of a PNG, JPEG, JPEG 2000, WebP or BMP file.
Metadata metadata_of(const File& file);

}  // namespace recto::codecs
