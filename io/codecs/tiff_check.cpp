#include "recto/io/codecs/tiff_check.h"

#include <algorithm>
#include <array>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/embedded.h"
#include "recto/io/codecs/inflate.h"

namespace recto::codecs {
namespace {

void check_deflate(const File& file, TIFF* tiff, std::uint64_t offset, std::uint64_t size) {
  // A strip may be filled up with rows beyond the page.
  constexpr std::uint64_t kMostSpare = 1 << 26;
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::uint64_t row_size = tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
  const std::uint64_t full_size = tiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff);
  const auto too_much = [] { return damaged("TIFF", "it has more data than its pixels need"); };
  std::uint64_t total = 0;
  const bool has_ended = inflate_at(file, offset, size, [&](std::string_view piece) {
    total += piece.size();
    if (total > full_size + kMostSpare) throw too_much();
  });
  // Some writers stop after the last row, with no checksum.
  if (!has_ended && (total > full_size || total % std::max<std::uint64_t>(row_size, 1) != 0)) {
    throw too_much();
  }
}

}  // namespace

void check_tags(const File& file, const TiffDirectory& tags) {
  constexpr std::array kNeeded{
      TIFFTAG_BITSPERSAMPLE,     TIFFTAG_STRIPOFFSETS,       TIFFTAG_STRIPBYTECOUNTS,
      TIFFTAG_COLORMAP,          TIFFTAG_TILEOFFSETS,        TIFFTAG_TILEBYTECOUNTS,
      TIFFTAG_EXTRASAMPLES,      TIFFTAG_SAMPLEFORMAT,       TIFFTAG_JPEGTABLES,
      TIFFTAG_YCBCRCOEFFICIENTS, TIFFTAG_REFERENCEBLACKWHITE};
  const auto is_cut = [&](int tag) { return tags.is_cut(tag); };
  const double compression = tags.number(TIFFTAG_COMPRESSION);
  // The pixels of a fax may well not be square.
  const bool is_fax = compression == COMPRESSION_CCITTFAX3 || compression == COMPRESSION_CCITTFAX4;
  if (std::ranges::any_of(kNeeded, is_cut) ||
      (is_fax && (is_cut(TIFFTAG_XRESOLUTION) || is_cut(TIFFTAG_YRESOLUTION)))) {
    throw truncated("TIFF", file);
  }
}

void check_data(const File& file, const TiffDirectory& tags, const TiffHandle& tiff) {
  const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  // libtiff reverses the bits of such data before it inflates them.
  const bool is_reversed = tiff.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB;
  const bool is_deflate =
      compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE;
  const std::vector<std::uint64_t> tables = tags.integers(TIFFTAG_JPEGTABLES, 1 << 16);
  TIFF* handle = tiff.get();
  const std::uint32_t count =
      TIFFIsTiled(handle) != 0 ? TIFFNumberOfTiles(handle) : TIFFNumberOfStrips(handle);
  for (std::uint32_t i = 0; i < count; ++i) {
    const std::uint64_t offset = TIFFGetStrileOffset(handle, i);
    const std::uint64_t size = TIFFGetStrileByteCount(handle, i);
    if (is_deflate && !is_reversed) check_deflate(file, handle, offset, size);
    // In the old style, only some writers make each strip a whole stream.
    if (compression == COMPRESSION_JPEG ||
        (compression == COMPRESSION_OJPEG && count == 1 && file.read_at(offset, 2) == "\xff\xd8")) {
      check_embedded(file,
                     {EmbeddedStream::Codec::kJpeg, offset, size, {tables.begin(), tables.end()}});
    }
  }
}

}  // namespace recto::codecs
