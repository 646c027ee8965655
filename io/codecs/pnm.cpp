// PBM, PGM and PPM, raw and plain. A file may hold one image after another.

#include <algorithm>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/scanner.h"

namespace recto::codecs {
namespace {

void skip_space_and_comments(Scanner& scanner) {
  for (bool in_comment = false; scanner.peek() != Scanner::kEnd; scanner.byte()) {
    const int c = scanner.peek();
    in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    if (!in_comment && !is_space(c)) return;
  }
}

std::uint32_t digit(int c) {
  if (c < '0' || c > '9') throw damaged("PNM", "it has something else where a number should be");
  return c - '0';
}

// Also takes the one character that ends the number.
std::uint32_t read_number(Scanner& scanner) {
  skip_space_and_comments(scanner);
  std::uint32_t value = 0;
  for (int c = scanner.byte(); !is_space(c);
       c = scanner.peek() == Scanner::kEnd ? ' ' : scanner.byte()) {
    if (value > 400'000'000) throw damaged("PNM", "a number is too large");
    value = value * 10 + digit(c);
  }
  return value;
}

struct Header {
  explicit Header(Scanner& scanner) {
    kind = scanner.byte() == 'P' ? scanner.byte() - '0' : 0;
    if (kind < 1 || kind > 6) throw later_pages_lost("PNM");
    width = read_number(scanner);
    height = read_number(scanner);
    check_page_size(width, height);
    if (kind % 3 != 1) white = read_number(scanner);
    if (white == 0 || white > 65535) throw damaged("PNM", "its depth is impossible");
  }

  bool is_plain() const { return kind <= 3; }
  int channels() const { return kind % 3 == 0 ? 3 : 1; }

  int kind;  // the digit after the P
  std::uint64_t width;
  std::uint64_t height;
  std::uint32_t white = 1;
};

std::uint32_t read_plain_sample(Scanner& scanner, const Header& header) {
  if (header.kind != 1) return read_number(scanner);
  skip_space_and_comments(scanner);
  return digit(scanner.byte()) ^ 1;
}

void skip_rows(Scanner& scanner, const Header& header) {
  const std::uint64_t samples = header.width * header.height * header.channels();
  if (header.is_plain()) {
    for (std::uint64_t i = 0; i < samples; ++i) read_plain_sample(scanner, header);
  } else if (header.kind == 4) {
    scanner.skip((header.width + 7) / 8 * header.height);
  } else {
    scanner.skip(samples * (header.white > 255 ? 2 : 1));
  }
}

template <class Sample>
Image read_rows(Scanner& scanner, const Header& header, const DecodeOptions& options) {
  PageBuilder<Sample> page(header.width, header.height, header.channels(), options);
  if (header.white < 65535) page.trust_depth();
  std::vector<Sample> levels(header.white + 1);
  for (std::uint32_t i = 0; i <= header.white; ++i) levels[i] = full_range<Sample>(i, header.white);

  int bits = 0;
  const auto next_sample = [&](std::size_t x) -> std::uint32_t {
    if (header.kind >= 5) {
      const int first = scanner.byte();
      return sizeof(Sample) == 1 ? first : first << 8 | scanner.byte();
    }
    if (header.is_plain()) return read_plain_sample(scanner, header);
    if (x % 8 == 0) bits = ~scanner.byte();
    return bits >> (7 - x % 8) & 1;
  };
  std::vector<Sample> row(header.width * header.channels());
  for (std::uint64_t y = 0; y < header.height; ++y) {
    for (std::size_t x = 0; x < row.size(); ++x) {
      const std::uint32_t sample = next_sample(x);
      if (sample > header.white) throw damaged("PNM", "a sample is above the stated maximum");
      row[x] = levels[sample];
    }
    page.add_row(row.data());
  }
  return std::move(page).finish();
}

class Pnm : public Document {
 public:
  explicit Pnm(File file) : file_(std::move(file)) {
    Scanner scanner("PNM", file_, 0);
    try {
      for (bool has_more = true; has_more;) {
        offsets_.push_back(scanner.offset());
        const Header header(scanner);
        skip_rows(scanner, header);
        skip_space_and_comments(scanner);
        // Plain PBM may be followed by anything.
        has_more = scanner.peek() == 'P' || (header.kind != 1 && !is_padding(scanner.offset()));
      }
    } catch (const BadImage&) {
      // The last page gives this error when it is read.
      return;
    }
  }

  int page_count() const override { return static_cast<int>(offsets_.size()); }

  Image read(int index, const DecodeOptions& options) const override {
    Scanner scanner("PNM", file_, offsets_.at(index));
    const Header header(scanner);
    return header.white > 255 ? read_rows<std::uint16_t>(scanner, header, options)
                              : read_rows<std::uint8_t>(scanner, header, options);
  }

 private:
  // A stray byte or two, or padding to a size of block, is no sign of a lost image.
  bool is_padding(std::uint64_t offset) const {
    constexpr std::size_t kLongestPadding = 4096;
    const std::string rest = file_.read_at(offset, kLongestPadding);
    return rest.size() < 8 ||
           (rest.size() < kLongestPadding && rest.find_first_not_of(kPadding) == std::string::npos);
  }

  File file_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace

std::unique_ptr<Document> open_pnm(File file) {
  return std::make_unique<Pnm>(std::move(file));
}

}  // namespace recto::codecs
