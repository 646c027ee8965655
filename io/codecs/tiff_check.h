#pragma once

#include "recto/io/codecs/tiff_directory.h"
#include "recto/io/codecs/tiff_handle.h"

// Damage that libtiff does not report.
namespace recto::codecs {

// Throws if a tag that the pixels depend on lies past the end of the file.
void check_tags(const File& file, const TiffDirectory& tags);

// Throws on damaged Deflate or JPEG data, which libtiff reads only until it has enough pixels.
void check_data(const File& file, const TiffDirectory& tags, const TiffHandle& tiff);

}  // namespace recto::codecs
