#include "recto/io/codecs/metadata.h"

#include <algorithm>
#include <cmath>

#include "recto/io/codecs/chunks.h"
#include "recto/io/codecs/scanner.h"
#include "recto/io/codecs/tiff_directory.h"

namespace recto::codecs {
namespace {

constexpr std::string_view kExifPrefix{"Exif\0\0", 6};

bool starts_with(const File& file, const Chunk& chunk, std::string_view prefix) {
  return file.read_at(chunk.offset, prefix.size()) == prefix;
}

Geometry from_exif(const File& file, const Chunk* exif) {
  if (exif == nullptr) return {};
  const std::uint64_t base =
      exif->offset + (starts_with(file, *exif, kExifPrefix) ? kExifPrefix.size() : 0);
  return TiffDirectory(file, TiffDirectory::first(file, base), base).geometry();
}

// The format's own resolution, which is two numbers of `size` bytes, overrules that in EXIF.
void read_resolution(const File& file, std::uint64_t offset, std::size_t size, bool big_endian,
                     Geometry& geometry) {
  const std::string bytes = file.read_at(offset, 2 * size);
  geometry.x_resolution = static_cast<double>(number_at(bytes, 0, size, big_endian));
  geometry.y_resolution = static_cast<double>(number_at(bytes, size, size, big_endian));
}

Metadata of_jpeg(const File& file) {
  const std::vector<Chunk> segments = marker_segments(file, 2, '\xda');
  const auto find = [&](std::string_view type, std::string_view prefix) {
    const auto found = std::ranges::find_if(segments, [&](const Chunk& segment) {
      return segment.type == type && starts_with(file, segment, prefix);
    });
    return found == segments.end() ? nullptr : &*found;
  };
  Geometry geometry = from_exif(file, find("\xe1", kExifPrefix));
  const Chunk* jfif = find("\xe0", "JFIF");
  // Writers that are told no resolution put 1 x 1, with no unit.
  if (jfif != nullptr && number_at(file.read_at(jfif->offset + 7, 5), 0, 5) != 0x10001) {
    read_resolution(file, jfif->offset + 8, 2, true, geometry);
  }
  return {geometry};
}

Metadata of_png(const File& file) {
  const std::vector<Chunk> chunks = png_chunks(file);
  Geometry geometry = from_exif(file, find_chunk(chunks, "eXIf"));
  if (const Chunk* size = find_chunk(chunks, "pHYs")) {
    read_resolution(file, size->offset, 4, true, geometry);
  }
  const auto pixels = std::ranges::find(chunks, "IDAT", &Chunk::type);
  return {geometry,
          static_cast<int>(std::ranges::count(pixels, chunks.end(), "fcTL", &Chunk::type))};
}

Metadata of_jpeg2000(const File& file) {
  const std::vector<Chunk> boxes = jpeg2000_boxes(file);
  Geometry geometry;
  // The resolution for display overrules that of the capture.
  for (const char* type : {"resc", "resd"}) {
    const Chunk* box = find_chunk(boxes, type);
    const std::string bytes = box == nullptr ? "" : file.read_at(box->offset, 10);
    if (bytes.size() < 10) continue;
    const auto resolution = [&](std::size_t axis) {
      const auto numerator = static_cast<double>(number_at(bytes, 4 * axis, 2));
      const auto denominator = static_cast<double>(number_at(bytes, 4 * axis + 2, 2));
      const double power = std::pow(10, static_cast<std::int8_t>(bytes[8 + axis]));
      return denominator == 0 ? 0 : numerator * power / denominator;
    };
    geometry = {1, resolution(1), resolution(0)};
  }
  return {geometry,
          std::max(0, static_cast<int>(std::ranges::count(boxes, "jp2c", &Chunk::type)) - 1)};
}

Metadata of_bmp(const File& file) {
  Geometry geometry;
  if (number_at(file.read_at(14, 4), 0, 4, false) >= 32) {
    read_resolution(file, 38, 4, false, geometry);
  }
  return {geometry};
}

}  // namespace

Metadata metadata_of(const File& file) {
  const std::string start = file.read_at(0, 8);
  if (start.starts_with("\xff\xd8")) return of_jpeg(file);
  if (start.starts_with("\x89PNG")) return of_png(file);
  if (start.starts_with("RIFF")) return {from_exif(file, find_chunk(webp_chunks(file), "EXIF"))};
  if (start.starts_with("BM")) return of_bmp(file);
  return start.ends_with("jP  ") ? of_jpeg2000(file) : Metadata{};
}

}  // namespace recto::codecs
