#pragma once

#include <cstdint>
#include <string>

#include "recto/io/file.h"

namespace recto::codecs {

// Compressed data within a TIFF or a PDF, whose decoder does not notice when it is damaged.
struct EmbeddedStream {
  enum class Codec : std::uint8_t { kJpeg, kJpeg2000, kDeflate };

  Codec codec;
  std::uint64_t offset;
  std::uint64_t size;
  std::string tables;  // the start of a JPEG stream, where that is kept apart
};

// If a stretch of it is zeros, decodes it with our own stricter decoder, which may throw.
void check_embedded(const File& file, const EmbeddedStream& stream);

}  // namespace recto::codecs
