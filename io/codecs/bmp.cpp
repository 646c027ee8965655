// Run-length BMP, which stb_image lacks.

#include <algorithm>

#include "recto/io/bytes.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/tensor/tensor.h"

namespace recto::codecs {
namespace {

// Offsets in the file.
constexpr std::size_t kPixelsOffsetAt = 10;
constexpr std::size_t kHeaderAt = 14;
constexpr std::size_t kWidthAt = 18;
constexpr std::size_t kHeightAt = 22;
constexpr std::size_t kCompressionAt = 30;

constexpr std::uint32_t kRunLength8 = 1;
constexpr std::uint32_t kRunLength4 = 2;

// Palette indices, bottom row first.
Image expand_runs(std::string_view bytes, int width, int height, bool nibbles) {
  Image indices = Image::filled(width, height, 0);
  std::size_t at = load<std::uint32_t>(bytes, kPixelsOffsetAt);
  std::int64_t x = 0;
  int y = 0;
  const auto next = [&] { return load<std::uint8_t>(bytes, at++); };
  const auto put = [&](std::uint8_t value, int position) {
    if (x < width)
      indices.row(y)[x++] = nibbles ? value >> (position % 2 == 0 ? 4 : 0) & 15 : value;
  };
  while (y < height) {
    const int count = next();
    const std::uint8_t value = next();
    if (count > 0) {
      for (int i = 0; i < count; ++i) put(value, i);
    } else if (value == 0) {  // end of the row
      x = 0;
      ++y;
    } else if (value == 1) {  // end of the image
      break;
    } else if (value == 2) {  // a jump
      x += next();
      y += next();
    } else {  // `value` pixels as they stand, padded to an even number of bytes
      const int per_byte = nibbles ? 2 : 1;
      for (int i = 0; i < value; ++i) put(load<std::uint8_t>(bytes, at + i / per_byte), i);
      at += 2 * divide_up(value, 2 * per_byte);
    }
  }
  return indices;
}

}  // namespace

Image read_bmp(const File& file, const DecodeOptions& options) {
  const std::string head = file.read_at(0, kCompressionAt + 4);
  const std::size_t header_size = load<std::uint32_t>(head, kHeaderAt);
  const std::uint32_t compression =
      header_size < 40 ? 0 : load<std::uint32_t>(head, kCompressionAt);
  if (compression != kRunLength8 && compression != kRunLength4) return read_with_stb(file, options);

  const auto width = load<std::int32_t>(head, kWidthAt);
  const auto height = load<std::int32_t>(head, kHeightAt);
  PageBuilder<std::uint8_t> page(width, height, 3, options);
  const Image indices =
      expand_runs(file.read_at(0, file.size()), width, height, compression == kRunLength4);
  std::string palette = file.read_at(kHeaderAt + header_size, 256 * 4);
  palette.resize(256 * 4);
  std::vector<std::uint8_t> row(width * 3);
  for (int y = height - 1; y >= 0; --y) {
    for (int x = 0; x < width; ++x) {
      const char* blue = &palette[indices.row(y)[x] * 4];
      std::reverse_copy(blue, blue + 3, &row[x * 3]);
    }
    page.add_row(row.data());
  }
  return std::move(page).finish();
}

}  // namespace recto::codecs
