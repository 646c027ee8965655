// PBM, PGM and PPM, raw and plain. stb_image has neither the plain forms nor PBM.

#include <algorithm>
#include <cctype>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"

namespace recto::codecs {
namespace {

class Scanner {
 public:
  explicit Scanner(const File& file) : file_(file) {}

  int byte() {
    if (!fill()) throw truncated("PNM", file_);
    return static_cast<std::uint8_t>(block_[at_++]);
  }

  // The next character that is neither white space nor part of a comment.
  int symbol() {
    for (bool in_comment = false;;) {
      const int c = byte();
      in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
      if (!in_comment && std::isspace(c) == 0) return c;
    }
  }

  // Also takes the one character that ends the number.
  std::uint32_t number() {
    std::uint32_t value = 0;
    for (int c = symbol(); std::isspace(c) == 0; c = fill() ? byte() : ' ') {
      if (std::isdigit(c) == 0 || value > 400'000'000) throw std::runtime_error("PNM is damaged");
      value = value * 10 + (c - '0');
    }
    return value;
  }

 private:
  bool fill() {
    if (at_ == block_.size()) {
      block_ = file_.read_at(offset_, 1 << 16);
      offset_ += block_.size();
      at_ = 0;
    }
    return !block_.empty();
  }

  const File& file_;
  std::uint64_t offset_ = 0;
  std::string block_;
  std::size_t at_ = 0;
};

struct Header {
  int kind;  // the digit after the P
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t white;
};

template <class Sample>
Image read_rows(Scanner& scanner, const Header& header, const DecodeOptions& options) {
  const int channels = header.kind % 3 == 0 ? 3 : 1;
  PageBuilder<Sample> page(header.width, header.height, channels, options);
  if (header.white < 65535) page.trust_depth();
  std::vector<Sample> levels(header.white + 1);
  for (std::uint32_t i = 0; i <= header.white; ++i) levels[i] = full_range<Sample>(i, header.white);

  int bits = 0;
  const auto next_sample = [&](std::size_t x) -> std::uint32_t {
    if (header.kind >= 5) {
      const int first = scanner.byte();
      return sizeof(Sample) == 1 ? first : first << 8 | scanner.byte();
    }
    if (header.kind == 1) return scanner.symbol() == '0' ? 1 : 0;
    if (header.kind != 4) return scanner.number();
    if (x % 8 == 0) bits = ~scanner.byte();
    return bits >> (7 - x % 8) & 1;
  };
  std::vector<Sample> row(header.width * channels);
  for (std::uint32_t y = 0; y < header.height; ++y) {
    for (std::size_t x = 0; x < row.size(); ++x)
      row[x] = levels[std::min(next_sample(x), header.white)];
    page.add_row(row.data());
  }
  return std::move(page).finish();
}

}  // namespace

Image read_pnm(const File& file, const DecodeOptions& options) {
  Scanner scanner(file);
  scanner.byte();
  Header header{scanner.byte() - '0', scanner.number(), scanner.number(), 1};
  if (header.kind % 3 != 1) header.white = scanner.number();
  if (header.white == 0 || header.white > 65535) throw std::runtime_error("PNM is damaged");
  return header.white > 255 ? read_rows<std::uint16_t>(scanner, header, options)
                            : read_rows<std::uint8_t>(scanner, header, options);
}

}  // namespace recto::codecs
