#pragma once

#include <memory>
#include <stdexcept>

#include "recto/io/decode.h"
#include "recto/io/file.h"

// One entry for each decoder; decode.cpp chooses among them. All read with pread(2), so that the
// pages of one file can be decoded side by side.
namespace recto::codecs {

Image read_with_stb(const File& file, const DecodeOptions& options);
Image read_bmp(const File& file, const DecodeOptions& options);
std::unique_ptr<Document> open_gif(File file);
std::unique_ptr<Document> open_pnm(File file);

// A minimal build has none of these.
Image read_jpeg(const File& file, const DecodeOptions& options);
Image read_jpeg2000(const File& file, const DecodeOptions& options);
Image read_png(const File& file, const DecodeOptions& options);
Image read_webp(const File& file, const DecodeOptions& options);
std::unique_ptr<Document> open_pdf(File file);
std::unique_ptr<Document> open_tiff(File file);

// A fault in the bytes of a file, and not in the reading of them.
class BadImage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A file that may well be sound, in a form that the decoder does not know.
class UnknownForm : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// "JPEG ends after 4096 bytes"
BadImage truncated(std::string_view format, const File& file);
// "GIF is damaged: CAUSE"
BadImage damaged(std::string_view format, std::string_view cause);
// The error of the page that stands for all those that can no longer be found.
BadImage later_pages_lost(std::string_view format);

// Whether this part of a file has so many zeros in a row as a lost sector or a broken copy leaves.
bool has_stretch_of_zeros(const File& file, std::uint64_t begin, std::uint64_t end);

// For a library that has just failed. Their messages do not tell a failed allocation from a damaged
// file, but errno does, if it was cleared before the call.
void throw_if_out_of_memory();

}  // namespace recto::codecs
