// BMP, of Windows and of OS/2. stb_image lacks run lengths, and misreads OS/2's palettes and any
// gap before the pixels.

#include <algorithm>
#include <array>
#include <bit>

#include "recto/io/bytes.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/scanner.h"

namespace recto::codecs {
namespace {

constexpr std::size_t kHeaderAt = 14;
constexpr std::size_t kMasksAt = 54;
constexpr std::size_t kOldestHeaderSize = 12;

enum Compression : std::uint8_t { kNone, kRunLength8, kRunLength4, kMasks, kMasksWithAlpha = 6 };

struct Header {
  explicit Header(const File& file) {
    std::string bytes = file.read_at(0, kMasksAt + 16);
    const std::size_t size = load<std::uint32_t>(bytes, kHeaderAt);
    if (size != kOldestHeaderSize && size < 16) throw damaged("BMP", "its header is too short");
    if (file.size() < kHeaderAt + size) throw truncated("BMP", file);
    const bool oldest = size == kOldestHeaderSize;
    // OS/2 may end a header at any field.
    const auto field = [&](std::size_t at) {
      return at + 4 <= kHeaderAt + size ? load<std::uint32_t>(bytes, at) : 0;
    };
    width = oldest ? load<std::uint16_t>(bytes, 18) : load<std::int32_t>(bytes, 18);
    height = oldest ? load<std::uint16_t>(bytes, 20) : load<std::int32_t>(bytes, 22);
    top_down = height < 0;
    height = std::abs(height);
    check_page_size(width, height);
    bits = load<std::uint16_t>(bytes, oldest ? 24 : 28);
    compression = field(30);
    check_encoding();

    std::size_t mask_count = 0;
    if (compression >= kMasks) {
      mask_count = compression == kMasksWithAlpha || size >= 56 ? 4 : 3;
      masks[3] = 0;
      for (std::size_t i = 0; i < mask_count; ++i) {
        masks[i] = load<std::uint32_t>(bytes, kMasksAt + 4 * i);
      }
    } else if (bits == 16) {
      masks = {0x7c00, 0x3e0, 0x1f, 0};
    }
    palette_at = std::max(kHeaderAt + size, mask_count > 0 ? kMasksAt + 4 * mask_count : 0);
    entry_size = oldest ? 3 : 4;
    colours = bits <= 8 ? std::size_t{1} << bits : 0;
    if (field(46) != 0) colours = std::min<std::size_t>(colours, field(46));
    pixels_at = load<std::uint32_t>(bytes, 10);
    if (pixels_at == 0) pixels_at = palette_at + colours * entry_size;
    if (pixels_at < palette_at) throw damaged("BMP", "its pixels start within its header");
    colours = std::min(colours, (pixels_at - palette_at) / entry_size);
  }

  void check_encoding() const {
    const bool masked = compression == kMasks || compression == kMasksWithAlpha;
    const bool known = bits == 16 || bits == 32 ? compression == kNone || masked
                       : compression == kNone
                           ? bits == 24 || (bits <= 8 && std::has_single_bit(bits))
                       : compression == kRunLength8 ? bits == 8
                                                    : compression == kRunLength4 && bits == 4;
    if (!known) {
      throw std::runtime_error("BMP with compression " + std::to_string(compression) + " and " +
                               std::to_string(bits) + " bits a pixel is not read");
    }
  }

  std::size_t row_size() const { return (width * bits + 31) / 32 * 4; }
  // Which of the stored rows is row y of the page.
  std::int64_t stored_row(std::int64_t y) const { return top_down ? y : height - 1 - y; }

  std::int64_t width;
  std::int64_t height;
  bool top_down;
  unsigned bits;
  std::uint32_t compression;
  std::array<std::uint32_t, 4> masks{0xff0000, 0xff00, 0xff, 0xff000000};  // of RGBA
  std::size_t palette_at;
  std::size_t entry_size;
  std::size_t colours;
  std::size_t pixels_at;
};

std::string read_row(const File& file, const Header& header, std::int64_t y) {
  const std::size_t size = (header.width * header.bits + 7) / 8;
  std::string row = file.read_at(header.pixels_at + header.stored_row(y) * header.row_size(), size);
  if (row.size() < size) throw truncated("BMP", file);
  return row;
}

// The index at `position` in a byte, counting from its high bits and around again.
std::uint8_t index_in(unsigned byte, std::size_t position, unsigned bits) {
  return byte >> (8 - bits - position * bits % 8) & ((1U << bits) - 1);
}

// Palette indices, in the stored order of rows.
Image expand_runs(const File& file, const Header& header) {
  Image indices = Image::filled(header.width, header.height, 0);
  Scanner scanner("BMP", file, header.pixels_at);
  std::int64_t x = 0;
  std::int64_t y = 0;
  // Some writers encode the padding of a row too.
  const auto padded_width = static_cast<std::int64_t>(header.row_size() * 8 / header.bits);
  const auto put = [&](int byte, int position) {
    if (x >= padded_width) throw damaged("BMP", "a row is too long");
    if (x < header.width) indices.row(y)[x] = index_in(byte, position, header.bits);
    ++x;
  };
  while (y < header.height) {
    const int count = scanner.byte();
    const int value = scanner.byte();
    if (count > 0) {
      for (int i = 0; i < count; ++i) put(value, i);
    } else if (value == 0) {  // end of the row
      x = 0;
      ++y;
    } else if (value == 1) {  // end of the image
      return indices;
    } else if (value == 2) {  // a jump
      x += scanner.byte();
      y += scanner.byte();
    } else {  // `value` pixels as they stand, padded to an even number of bytes
      for (int i = 0, byte = 0; i < value; ++i) {
        if (i * header.bits % 8 == 0) byte = scanner.byte();
        put(byte, i);
      }
      scanner.skip((value * header.bits + 7) / 8 % 2);
    }
  }
  // Zeros in place of data are ends of rows, and so give too many.
  if (scanner.peek() != Scanner::kEnd && scanner.little_endian_16() != 0x100) {
    throw damaged("BMP", "it has too many rows");
  }
  return indices;
}

Image read_indexed(const File& file, const Header& header, const DecodeOptions& options) {
  const std::string palette = file.read_at(header.palette_at, header.colours * header.entry_size);
  if (palette.size() < header.colours * header.entry_size) throw truncated("BMP", file);
  const bool has_runs = header.compression != kNone;
  const Image expanded = has_runs ? expand_runs(file, header) : Image{};
  PageBuilder<std::uint8_t> page(header.width, header.height, 3, options);
  std::vector<std::uint8_t> row(header.width * 3);
  for (std::int64_t y = 0; y < header.height; ++y) {
    const std::string packed = has_runs ? "" : read_row(file, header, y);
    for (std::int64_t x = 0; x < header.width; ++x) {
      const std::size_t index =
          has_runs
              ? expanded.row(header.stored_row(y))[x]
              : index_in(static_cast<std::uint8_t>(packed[x * header.bits / 8]), x, header.bits);
      if (index >= header.colours) throw damaged("BMP", "a pixel has no colour");
      const char* blue = &palette[index * header.entry_size];
      std::reverse_copy(blue, blue + 3, &row[x * 3]);
    }
    page.add_row(row.data());
  }
  return std::move(page).finish();
}

// Writes the bits under `mask` of each pixel to one channel of `row`.
void unmask(const std::string& packed, std::size_t pixel_size, std::uint32_t mask,
            std::uint8_t* row, int channels) {
  const int shift = std::max(std::countr_zero(mask), 24 - std::countl_zero(mask)) % 32;
  const std::uint32_t white = std::max(mask >> shift, 1U);
  for (std::size_t at = 0; at < packed.size(); at += pixel_size, row += channels) {
    if (white == 255 && shift % 8 == 0 && shift < 8 * static_cast<int>(pixel_size)) {
      *row = packed[at + shift / 8];
    } else {
      *row = full_range<std::uint8_t>((number_at(packed, at, pixel_size, false) & mask) >> shift,
                                      white);
    }
  }
}

// Many writers leave the spare bits of a pixel at zero, and do not mean them as alpha.
bool has_alpha(const File& file, const Header& header) {
  if (header.bits == 24 || header.masks[3] == 0) return false;
  std::vector<std::uint8_t> alpha(header.width);
  for (std::int64_t y = 0; y < header.height; ++y) {
    unmask(read_row(file, header, y), header.bits / 8, header.masks[3], alpha.data(), 1);
    if (std::ranges::max(alpha) > 0) return true;
  }
  return false;
}

Image read_direct(const File& file, const Header& header, const DecodeOptions& options) {
  const int channels = has_alpha(file, header) ? 4 : 3;
  PageBuilder<std::uint8_t> page(header.width, header.height, channels, options);
  std::vector<std::uint8_t> row(header.width * channels);
  for (std::int64_t y = 0; y < header.height; ++y) {
    const std::string packed = read_row(file, header, y);
    for (int i = 0; i < channels; ++i) {
      unmask(packed, header.bits / 8, header.masks[i], &row[i], channels);
    }
    page.add_row(row.data());
  }
  return std::move(page).finish();
}

}  // namespace

Image read_bmp(const File& file, const DecodeOptions& options) {
  const Header header(file);
  return header.bits <= 8 ? read_indexed(file, header, options)
                          : read_direct(file, header, options);
}

}  // namespace recto::codecs
