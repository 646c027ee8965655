#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "recto/io/codecs/scanner.h"

namespace recto::codecs {

// The palette indices of one frame of a GIF.
class GifLzw {
 public:
  GifLzw(const File& file, std::uint64_t offset);

  int next() {
    if (pending_.empty()) expand_code();
    const int index = pending_.back();
    pending_.pop_back();
    return index;
  }

  // Throws if there is much more data than the frame's pixels needed.
  void check_end();

 private:
  static constexpr int kCodes = 4096;
  static constexpr int kNone = -1;

  int read_byte();
  int read_code();
  void clear();
  void expand_code();

  Scanner scanner_;
  int root_bits_;
  int clear_code_ = 0;
  int left_in_block_ = 0;
  bool has_ended_ = false;
  std::uint32_t bits_ = 0;
  int bit_count_ = 0;
  int code_bits_ = 0;
  int free_code_ = 0;
  int previous_ = kNone;
  std::uint16_t previous_start_ = 0;  // the first index of the previous code's string
  std::array<std::uint16_t, kCodes> prefixes_{};
  std::array<std::uint16_t, kCodes> suffixes_{};
  std::vector<std::uint16_t> pending_;  // last first
};

}  // namespace recto::codecs
