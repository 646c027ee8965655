#pragma once

#include <memory>

#include "recto/io/decode.h"
#include "recto/io/file.h"

// One entry for each decoder; decode.cpp chooses among them. All read with pread(2) and keep no
// state between calls, so that the pages of one file can be decoded side by side.
namespace recto::codecs {

Image read_with_stb(const File& file, const DecodeOptions& options);
Image read_bmp(const File& file, const DecodeOptions& options);
Image read_pnm(const File& file, const DecodeOptions& options);

// A minimal build has none of these.
Image read_jpeg(const File& file, const DecodeOptions& options);
Image read_jpeg2000(const File& file, const DecodeOptions& options);
Image read_png(const File& file, const DecodeOptions& options);
Image read_webp(const File& file, const DecodeOptions& options);
std::unique_ptr<Document> open_pdf(File file);
std::unique_ptr<Document> open_tiff(File file);

// "JPEG ends after 4096 bytes"
std::runtime_error truncated(std::string_view format, const File& file);

}  // namespace recto::codecs
