#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "recto/io/codecs/codecs.h"

namespace recto::codecs {

// What fills a file up to a size of block.
inline constexpr std::string_view kPadding("\0 \t\r\n\x1a\xff", 7);

// As in the C locale, whichever one the host program has chosen.
inline bool is_space(int c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

// Zero if the number lies outside `bytes`.
inline std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t size,
                               bool big_endian = true) {
  if (offset > bytes.size() || size > bytes.size() - offset) return 0;
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < size; ++i) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[offset + (big_endian ? i : size - 1 - i)]);
  }
  return value;
}

// Reads bytes in order. To pass the end is an error that names the format.
class Scanner {
 public:
  static constexpr int kEnd = -1;

  Scanner(std::string_view format, const File& file, std::uint64_t offset)
      : format_(format), file_(&file), end_(offset) {}
  Scanner(std::string_view format, std::string_view bytes)
      : format_(format), end_(bytes.size()), rest_(bytes) {}
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;

  std::uint64_t offset() const { return end_ - rest_.size(); }
  int peek() { return rest_.empty() && !fill() ? kEnd : static_cast<std::uint8_t>(rest_[0]); }

  int byte() {
    const int value = peek();
    if (value == kEnd) {
      throw file_ != nullptr ? truncated(format_, *file_) : damaged(format_, "a stream ends early");
    }
    rest_.remove_prefix(1);
    return value;
  }

  int little_endian_16() {
    const int low = byte();
    return low | byte() << 8;
  }

  void skip(std::uint64_t count) {
    const std::size_t held = std::min<std::uint64_t>(count, rest_.size());
    rest_.remove_prefix(held);
    end_ += count - held;
  }

 private:
  // Blocks grow, since many scanners read no more than a header.
  bool fill() {
    if (file_ == nullptr) return false;
    block_ = file_->read_at(end_, std::clamp<std::size_t>(2 * block_.size(), 512, 1 << 16));
    end_ += block_.size();
    rest_ = block_;
    return !rest_.empty();
  }

  std::string_view format_;
  const File* file_ = nullptr;
  std::uint64_t end_;
  std::string block_;
  std::string_view rest_;
};

}  // namespace recto::codecs
