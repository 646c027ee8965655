#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "recto/io/codecs/geometry.h"
#include "recto/io/file.h"

namespace recto::codecs {

// The tags of one image in a TIFF, or in EXIF, which has the same form. Values are read on demand.
class TiffDirectory {
 public:
  // Where the first directory is. The TIFF header is at `base`, from which offsets count.
  static std::uint64_t first(const File& file, std::uint64_t base = 0);
  // A header for this file by which the directory at `offset` is the first.
  static std::string header_for(const File& file, std::uint64_t offset);

  // Has no tags if it is not all in the file.
  TiffDirectory(const File& file, std::uint64_t offset, std::uint64_t base = 0);

  // Zero after the last.
  std::uint64_t next() const { return next_; }
  bool has(int tag) const { return entries_.contains(tag); }
  // Whether the tag's values run past the end of the file.
  bool is_cut(int tag) const;
  std::vector<std::uint64_t> integers(int tag, std::uint64_t most) const;
  // The first value, or zero.
  double number(int tag) const;
  Geometry geometry() const;

 private:
  struct Entry {
    int type;
    std::uint64_t count;
    std::uint64_t offset;  // of the values, in the file
  };

  const File& file_;
  bool big_endian_;
  std::uint64_t next_ = 0;
  std::map<int, Entry> entries_;
};

}  // namespace recto::codecs
