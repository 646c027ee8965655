#include "recto/io/codecs/tiff_plane.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace recto::codecs {
namespace {

constexpr std::uint64_t kLargestBand = 600'000'000;

// libtiff cannot give old-style JPEG row by row, nor PackBits whose runs go on into the next row.
bool needs_whole_strips(const TiffHandle& tiff) {
  const auto compression = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  return compression == COMPRESSION_OJPEG ||
         (compression == COMPRESSION_PACKBITS && TIFFStripSize64(tiff.get()) < kLargestBand / 10);
}

}  // namespace

std::vector<std::uint8_t> band_buffer(std::uint64_t rows, std::uint64_t row_size) {
  if (rows == 0 || row_size == 0 || rows > kLargestBand / row_size) {
    throw std::runtime_error("the TIFF's strips or tiles are empty or too large");
  }
  return std::vector<std::uint8_t>(rows * row_size);
}

PlaneReader::PlaneReader(const File& file, std::uint64_t directory, int plane)
    : tiff_(file, directory),
      plane_(static_cast<std::uint16_t>(plane)),
      row_size_(TIFFScanlineSize64(tiff_.get())) {
  if (TIFFIsTiled(tiff_.get()) != 0) {
    band_height_ = tiff_.field<std::uint32_t>(TIFFTAG_TILELENGTH);
    tile_ = band_buffer(band_height_, TIFFTileRowSize64(tiff_.get()));
  } else if (needs_whole_strips(tiff_)) {
    band_height_ = std::min(tiff_.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP),
                            tiff_.field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  }
  band_ = band_buffer(band_height_, row_size_);
}

const std::uint8_t* PlaneReader::row(std::uint32_t y) {
  if (y % band_height_ == 0) read_band(y);
  return &band_[y % band_height_ * row_size_];
}

void PlaneReader::read_band(std::uint32_t top) {
  if (!tile_.empty()) {
    read_tiles(top);
  } else if (band_height_ == 1) {
    tiff_.check(TIFFReadScanline(tiff_.get(), band_.data(), top, plane_) > 0);
  } else {
    const std::uint32_t strip = TIFFComputeStrip(tiff_.get(), top, plane_);
    tiff_.check(TIFFReadEncodedStrip(tiff_.get(), strip, band_.data(), std::ssize(band_)) > 0);
  }
}

void PlaneReader::read_tiles(std::uint32_t top) {
  const std::size_t tile_row_size = tile_.size() / band_height_;
  const auto tile_width = tiff_.field<std::uint32_t>(TIFFTAG_TILEWIDTH);
  for (std::size_t at = 0, x = 0; at < row_size_; at += tile_row_size, x += tile_width) {
    tiff_.check(TIFFReadTile(tiff_.get(), tile_.data(), x, top, 0, plane_) > 0);
    for (std::size_t y = 0; y < band_height_; ++y) {
      std::memcpy(&band_[y * row_size_ + at], &tile_[y * tile_row_size],
                  std::min(tile_row_size, row_size_ - at));
    }
  }
}

}  // namespace recto::codecs
