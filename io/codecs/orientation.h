#pragma once

#include "recto/io/file.h"
#include "recto/io/image.h"

namespace recto::codecs {

// The EXIF orientation, 1 to 8, of a JPEG, PNG or WebP file. Absent or damaged metadata gives 1.
int exif_orientation(const File& file);

// Undoes an EXIF or TIFF orientation.
Image upright(Image image, int orientation);

}  // namespace recto::codecs
