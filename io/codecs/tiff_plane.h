#pragma once

#include <cstdint>
#include <vector>

#include "recto/io/codecs/tiff_handle.h"

namespace recto::codecs {

// Room for rows that libtiff gives all at once. Throws if they are empty or too large.
std::vector<std::uint8_t> band_buffer(std::uint64_t rows, std::uint64_t row_size);

// The packed rows of one plane, top to bottom. Each plane has a handle of its own, since a
// compressed strip can only be read in order.
class PlaneReader {
 public:
  PlaneReader(const File& file, std::uint64_t directory, int plane);

  const std::uint8_t* row(std::uint32_t y);

 private:
  void read_band(std::uint32_t top);
  void read_tiles(std::uint32_t top);

  TiffHandle tiff_;
  std::uint16_t plane_;
  std::size_t row_size_;
  std::size_t band_height_ = 1;
  std::vector<std::uint8_t> tile_;
  std::vector<std::uint8_t> band_;
};

}  // namespace recto::codecs
