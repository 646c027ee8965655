#include "recto/io/codecs/jpeg2000_check.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "recto/io/codecs/chunks.h"
#include "recto/io/codecs/scanner.h"

namespace recto::codecs {
namespace {

// The second bytes of markers.
constexpr char kSize = '\x51';
constexpr char kCodingStyle = '\x52';
constexpr char kComponentStyle = '\x53';
constexpr char kStartOfTilePart = '\x90';
constexpr char kStartOfPacket = '\x91';
constexpr char kEndOfPacketHeader = '\x92';
constexpr char kStartOfData = '\x93';

// What the headers say of the tiles, at the most.
class Tiling {
 public:
  void add(const File& file, const std::vector<Chunk>& segments) {
    for (const Chunk& segment : segments) {
      const char type = segment.type[0];
      if (type != kSize && type != kCodingStyle && type != kComponentStyle) continue;
      const std::string bytes = file.read_at(segment.offset, segment.size);
      const auto field = [&](std::size_t at, std::size_t size) {
        return static_cast<double>(number_at(bytes, at, size));
      };
      if (type == kSize) {
        width_ = std::max(1.0, std::min(field(2, 4), field(18, 4)));
        height_ = std::max(1.0, std::min(field(6, 4), field(22, 4)));
        count_ = std::ceil((field(2, 4) - field(26, 4)) / width_) *
                 std::ceil((field(6, 4) - field(30, 4)) / height_);
        components_ = field(34, 2);
      } else if (type == kCodingStyle) {
        layers_ = std::max(layers_, field(2, 2));
        add_style(bytes, 5);
      } else {
        add_style(bytes, components_ > 256 ? 3 : 2);
      }
    }
  }

  double count() const { return count_; }

  // An empty packet may be one zero. The arithmetic coder gives no long runs of them, but a block
  // whose bits bypass it can be all zeros.
  double longest_zeros() const {
    return layers_ * components_ * precincts_ + (has_raw_bits_ ? 16384 : 64);
  }

 private:
  void add_style(std::string_view bytes, std::size_t at) {
    constexpr std::uint64_t kBypassOrHighThroughput = 0x41;
    has_raw_bits_ |= (number_at(bytes, at + 3, 1) & kBypassOrHighThroughput) != 0;
    const auto levels = static_cast<int>(number_at(bytes, at, 1));
    double precincts = 0;
    for (int level = 0; level <= levels; ++level) {
      const std::size_t size_at = at + 5 + level;
      const int powers = size_at < bytes.size() ? static_cast<std::uint8_t>(bytes[size_at]) : 0xff;
      // A tile need not start where a precinct does.
      const auto across = [&](double length, int power) {
        return std::ceil(std::ldexp(length, level - levels - power)) + 1;
      };
      precincts += across(width_, powers & 15) * across(height_, powers >> 4);
    }
    precincts_ = std::max(precincts_, precincts);
  }

  double width_ = 1;
  double height_ = 1;
  double count_ = 0;
  double components_ = 0;
  double layers_ = 0;
  double precincts_ = 0;
  bool has_raw_bits_ = false;
};

// Reads packets up to `end` or to a marker that cannot be among them, and gives where it stopped.
std::uint64_t end_of_packets(const File& file, std::uint64_t start, std::uint64_t end,
                             double longest_zeros) {
  const auto most_zeros = static_cast<std::uint64_t>(std::min(longest_zeros, 1e15));
  Scanner scanner("JPEG 2000", file, start);
  for (std::uint64_t zeros = 0; scanner.offset() < end;) {
    const int byte = scanner.byte();
    zeros = byte == 0 ? zeros + 1 : 0;
    if (zeros > most_zeros) throw damaged("JPEG 2000", "it has zeros in place of data");
    if (byte != 0xff || scanner.peek() < 0x90 || scanner.offset() == end) continue;
    const auto marker = static_cast<char>(scanner.peek());
    if (marker == kStartOfPacket) {
      scanner.skip(5);
    } else if (marker != kEndOfPacketHeader) {
      return scanner.offset() - 1;
    }
  }
  return scanner.offset();
}

}  // namespace

void check_codestream(const File& file, std::uint64_t offset) {
  const std::vector<Chunk> main_header = marker_segments(file, offset + 2, kStartOfTilePart);
  if (main_header.empty()) throw truncated("JPEG 2000", file);
  Tiling tiling;
  tiling.add(file, main_header);
  std::set<std::uint64_t> tiles;
  std::uint64_t at = main_header.back().offset - 4;
  for (std::string head; (head = file.read_at(at, 10)).starts_with("\xff\x90");) {
    tiles.insert(number_at(head, 4, 2));
    const std::vector<Chunk> header = marker_segments(file, at, kStartOfData);
    tiling.add(file, header);
    // The last tile-part need not state its length.
    const std::uint64_t length = number_at(head, 6, 4);
    const std::uint64_t end = length == 0 ? file.size() : at + length;
    // This marker has no length after it.
    const std::uint64_t data = std::min(header.back().offset - 2, end);
    at = end_of_packets(file, data, end, tiling.longest_zeros());
    if (length != 0 && at != end) throw damaged("JPEG 2000", "it has a marker in place of data");
  }
  // Some writers leave out the end marker.
  const std::string last = file.read_at(at, 2);
  if (!last.empty() && last != "\xff\xd9") throw damaged("JPEG 2000", "a tile ends out of place");
  if (static_cast<double>(tiles.size()) < tiling.count()) {
    throw damaged("JPEG 2000", "a tile is missing");
  }
}

}  // namespace recto::codecs
