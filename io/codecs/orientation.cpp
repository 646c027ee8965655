#include "recto/io/codecs/orientation.h"

#include <algorithm>

namespace recto::codecs {
namespace {

constexpr std::string_view kExifPrefix{"Exif\0\0", 6};
constexpr std::size_t kLongestExif = 1 << 16;

// Zero if the number lies outside `bytes`.
std::uint32_t number_at(std::string_view bytes, std::size_t offset, int size, bool big_endian) {
  if (offset + size > bytes.size()) return 0;
  std::uint32_t value = 0;
  for (int i = 0; i < size; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

std::string exif_of_jpeg(const File& file) {
  for (std::uint64_t at = 2;;) {
    const std::string head = file.read_at(at, 4 + kExifPrefix.size());
    const std::uint32_t marker = number_at(head, 0, 2, true);
    const std::uint32_t length = number_at(head, 2, 2, true);
    if (marker < 0xff00 || marker == 0xffda) return {};
    if (marker == 0xffe1 && head.ends_with(kExifPrefix)) return file.read_at(at + 4, length);
    at += marker == 0xffff ? 1 : 2 + length;
  }
}

std::string exif_of_png(const File& file) {
  for (std::uint64_t at = 8;;) {
    const std::string head = file.read_at(at, 8);
    if (head.size() < 8 || head.ends_with("IDAT")) return {};
    if (head.ends_with("eXIf")) return file.read_at(at + 8, kLongestExif);
    at += std::uint64_t{number_at(head, 0, 4, true)} + 12;
  }
}

std::string exif_of_webp(const File& file) {
  for (std::uint64_t at = 12;;) {
    const std::string head = file.read_at(at, 8);
    if (head.size() < 8) return {};
    if (head.starts_with("EXIF")) return file.read_at(at + 8, kLongestExif);
    at += 8 + (std::uint64_t{number_at(head, 4, 4, false)} + 1) / 2 * 2;
  }
}

int orientation_in(std::string_view exif) {
  constexpr std::uint32_t kOrientationTag = 0x112;
  if (exif.starts_with(kExifPrefix)) exif.remove_prefix(kExifPrefix.size());
  const bool big_endian = exif.starts_with("MM");
  const std::size_t directory = number_at(exif, 4, 4, big_endian);
  for (std::size_t i = 0; i < number_at(exif, directory, 2, big_endian); ++i) {
    const std::size_t entry = directory + 2 + i * 12;
    if (number_at(exif, entry, 2, big_endian) != kOrientationTag) continue;
    const std::uint32_t value = number_at(exif, entry + 8, 2, big_endian);
    if (value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return 1;
}

}  // namespace

int exif_orientation(const File& file) {
  const std::string start = file.read_at(0, 4);
  if (start.starts_with("\xff\xd8")) return orientation_in(exif_of_jpeg(file));
  if (start == "\x89PNG") return orientation_in(exif_of_png(file));
  return start == "RIFF" ? orientation_in(exif_of_webp(file)) : 1;
}

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool transposed = orientation >= 5;
  const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool from_bottom =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  const std::ptrdiff_t channels = image.channels;
  std::ptrdiff_t across = from_right ? -channels : channels;
  std::ptrdiff_t down = image.width * (from_bottom ? -channels : channels);
  const std::uint8_t* origin =
      image.row(from_bottom ? image.height - 1 : 0) + (from_right ? image.width - 1 : 0) * channels;
  if (transposed) std::swap(across, down);

  Image result = Image::filled(transposed ? image.height : image.width,
                               transposed ? image.width : image.height, 0, image.channels);
  for (int y = 0; y < result.height; ++y) {
    std::uint8_t* target = result.row(y);
    for (std::ptrdiff_t channel = 0; channel < channels; ++channel) {
      const std::uint8_t* source = origin + y * down + channel;
      for (int x = 0; x < result.width; ++x) target[x * channels + channel] = source[x * across];
    }
  }
  return result;
}

}  // namespace recto::codecs
