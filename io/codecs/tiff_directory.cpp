#include "recto/io/codecs/tiff_directory.h"

#include <algorithm>
#include <array>

#include "recto/io/bytes.h"
#include "recto/io/codecs/scanner.h"

namespace recto::codecs {
namespace {

constexpr int kOrientation = 274;
constexpr int kXResolution = 282;
constexpr int kYResolution = 283;

constexpr int kRational = 5;

// Keeps sums of offsets and sizes from overflowing, and lies past the end of any file.
constexpr std::uint64_t kFar = std::uint64_t{1} << 56;

struct Header {
  Header(const File& file, std::uint64_t base)
      : bytes(file.read_at(base, 16)),
        big_endian(bytes.starts_with("MM")),
        word(number_at(bytes, 2, 2, big_endian) == 43 ? 8 : 4) {}

  std::string bytes;
  bool big_endian;
  std::size_t word;  // the size of an offset, which is larger in BigTIFF
};

std::size_t size_of(int type) {
  constexpr std::array kSizes{1, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 1, 1, 8, 8, 8};
  return type < std::ssize(kSizes) ? kSizes[type] : 1;
}

}  // namespace

std::uint64_t TiffDirectory::first(const File& file, std::uint64_t base) {
  const Header header(file, base);
  return number_at(header.bytes, header.word, header.word, header.big_endian);
}

std::string TiffDirectory::header_for(const File& file, std::uint64_t offset) {
  const Header header(file, 0);
  std::string link;
  append(link, offset);
  link.resize(header.word);
  if (header.big_endian) std::ranges::reverse(link);
  return header.bytes.substr(0, header.word) + link;
}

TiffDirectory::TiffDirectory(const File& file, std::uint64_t offset, std::uint64_t base)
    : file_(file) {
  const Header header(file, base);
  big_endian_ = header.big_endian;
  const std::size_t word = header.word;
  const std::size_t count_size = word == 8 ? 8 : 2;
  const std::size_t entry_size = 4 + 2 * word;
  const std::uint64_t start = base + std::min(offset, kFar) + count_size;
  const std::uint64_t count =
      number_at(file.read_at(start - count_size, count_size), 0, count_size, big_endian_);
  // The limit is libtiff's too.
  if (offset == 0 || count > 4096) return;
  const std::string table = file.read_at(start, count * entry_size + word);
  if (table.size() < count * entry_size + word) return;

  const auto field = [&](std::size_t at, std::size_t size) {
    return std::min(number_at(table, at, size, big_endian_), kFar);
  };
  for (std::size_t at = 0; at < count * entry_size; at += entry_size) {
    Entry entry{static_cast<int>(field(at + 2, 2)), field(at + 4, word), start + at + 4 + word};
    if (entry.count * size_of(entry.type) > word) entry.offset = base + field(at + 4 + word, word);
    entries_.emplace(field(at, 2), entry);
  }
  next_ = field(count * entry_size, word);
}

bool TiffDirectory::is_cut(int tag) const {
  if (!has(tag)) return false;
  const Entry& entry = entries_.at(tag);
  return entry.offset + entry.count * size_of(entry.type) > file_.size();
}

std::vector<std::uint64_t> TiffDirectory::integers(int tag, std::uint64_t most) const {
  if (!has(tag)) return {};
  const Entry& entry = entries_.at(tag);
  // A fraction is two integers.
  const std::size_t size = entry.type == kRational ? 4 : size_of(entry.type);
  const std::string bytes =
      file_.read_at(entry.offset, std::min(entry.count, most) * size_of(entry.type));
  std::vector<std::uint64_t> values(bytes.size() / size);
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = number_at(bytes, i * size, size, big_endian_);
  }
  return values;
}

double TiffDirectory::number(int tag) const {
  const std::vector<std::uint64_t> parts = integers(tag, 1);
  if (parts.empty() || parts.back() == 0) return 0;
  return static_cast<double>(parts[0]) / static_cast<double>(parts.size() == 2 ? parts[1] : 1);
}

Geometry TiffDirectory::geometry() const {
  return {static_cast<int>(std::min(number(kOrientation), 9.0)), number(kXResolution),
          number(kYResolution)};
}

}  // namespace recto::codecs
