#include "recto/io/codecs/gif_lzw.h"

#include <utility>

namespace recto::codecs {

GifLzw::GifLzw(const File& file, std::uint64_t offset)
    : scanner_("GIF", file, offset), root_bits_(scanner_.byte()) {
  if (root_bits_ < 1 || root_bits_ > 11) throw damaged("GIF", "its size of code is impossible");
  clear_code_ = 1 << root_bits_;
  clear();
}

void GifLzw::check_end() {
  if (read_code() == clear_code_ + 1) return;
  // Writers differ in how they end: with no end code, one of the wrong width, or a clear code.
  for (int spare = 0; read_byte() != kNone; ++spare) {
    if (spare == 3) throw damaged("GIF", "a frame has too many pixels");
  }
}

int GifLzw::read_byte() {
  if (left_in_block_ == 0 && !has_ended_) left_in_block_ = scanner_.byte();
  has_ended_ = left_in_block_ == 0;
  if (has_ended_) return kNone;
  --left_in_block_;
  return scanner_.byte();
}

int GifLzw::read_code() {
  for (; bit_count_ < code_bits_; bit_count_ += 8) {
    const int byte = read_byte();
    if (byte == kNone) return kNone;
    bits_ |= byte << bit_count_;
  }
  bit_count_ -= code_bits_;
  return static_cast<int>(std::exchange(bits_, bits_ >> code_bits_) & ((1U << code_bits_) - 1));
}

void GifLzw::clear() {
  code_bits_ = root_bits_ + 1;
  free_code_ = clear_code_ + 2;
  previous_ = kNone;
}

void GifLzw::expand_code() {
  int code = read_code();
  for (; code == clear_code_; code = read_code()) clear();
  if (code == kNone || code == clear_code_ + 1) throw damaged("GIF", "a frame has too few pixels");
  if (code > free_code_ || (code == free_code_ && previous_ == kNone)) {
    throw damaged("GIF", "a code has no meaning");
  }
  // The code that is about to be defined is the previous string and that string's first index.
  if (code == free_code_) pending_.push_back(previous_start_);
  int link = code == free_code_ ? previous_ : code;
  for (; link > clear_code_; link = prefixes_[link]) pending_.push_back(suffixes_[link]);
  previous_start_ = pending_.emplace_back(link);
  if (previous_ != kNone && free_code_ < kCodes) {
    prefixes_[free_code_] = previous_;
    suffixes_[free_code_++] = previous_start_;
  }
  if (free_code_ >= 1 << code_bits_ && code_bits_ < 12) ++code_bits_;
  previous_ = code;
}

}  // namespace recto::codecs
