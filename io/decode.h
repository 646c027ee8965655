#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "recto/io/file.h"
#include "recto/io/image.h"

namespace recto {

#ifdef RECTO_MINIMAL
inline constexpr bool kMinimalBuild = true;
#else
inline constexpr bool kMinimalBuild = false;
#endif

// A larger page is refused before any of it is decoded.
inline constexpr std::int64_t kPixelLimit = 400'000'000;
inline constexpr std::int64_t kSideLimit = 1'000'000;

// What a model needs of a page. Asking for less saves time and memory.
struct DecodeOptions {
  // Colour becomes luma, as to_grey() makes it. An alpha channel is kept.
  bool grey = false;
  // A larger page is halved, by averaging, until it has no more pixels than this.
  std::int64_t max_pixels = 64'000'000;
};

// A file of one page or several, in any format that this build reads. Threads may share it.
class Document {
 public:
  Document() = default;
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;
  virtual ~Document() = default;

  virtual int page_count() const { return 1; }
  // Page `index`, from 0, turned upright. Throws on a damaged page: there is never half an image.
  virtual Image read(int index, const DecodeOptions& options) const = 0;
};

// The format is told by content, and "-" is standard input. Messages give the cause and leave the
// file's name to the caller.
std::unique_ptr<Document> open_document(const std::filesystem::path& path);
std::unique_ptr<Document> open_document(File file);  // which must be able to seek

// The first page of a file.
Image read_image(const std::filesystem::path& path, const DecodeOptions& options = {});

bool has_image_extension(const std::filesystem::path& path);

// Whether a file found in a folder claims to be an image, by its content or by its extension.
// So does a name with no dot that cannot be read: it may be a scan, or a link to an absent disk.
bool claims_to_be_image(const std::filesystem::path& path);

// The names of the formats that this build reads.
std::vector<std::string_view> readable_formats();

}  // namespace recto
