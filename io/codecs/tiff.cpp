#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/geometry.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/tiff_check.h"
#include "recto/io/codecs/tiff_pages.h"
#include "recto/io/codecs/tiff_plane.h"

namespace recto::codecs {
namespace {

constexpr int kMostSamples = 16;

struct Layout {
  Layout(const TiffHandle& tiff, const TiffDirectory& tags)
      : width(tiff.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
        height(tiff.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
        bits(tiff.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        samples(tiff.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        planar(tiff.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE),
        photometric(tiff.field<std::uint16_t>(
            TIFFTAG_PHOTOMETRIC, samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISWHITE)) {
    const bool jpeg = tiff.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
    if (photometric == PHOTOMETRIC_YCBCR && jpeg && !planar) photometric = PHOTOMETRIC_RGB;
    colours = photometric == PHOTOMETRIC_SEPARATED ? 4 : photometric == PHOTOMETRIC_RGB ? 3 : 1;
    if (samples <= colours || !is_plain()) return;
    // libtiff would not tell a sample that the file calls unspecified from one that it forgot.
    alpha_is_guessed = !tags.has(TIFFTAG_EXTRASAMPLES) && samples == colours + 1;
    has_alpha = alpha_is_guessed;
    alpha_at = colours;
    for (const std::uint64_t kind : tags.integers(TIFFTAG_EXTRASAMPLES, samples - colours)) {
      has_alpha = kind != EXTRASAMPLE_UNSPECIFIED;
      premultiplied = kind == EXTRASAMPLE_ASSOCALPHA;
      if (has_alpha) break;
      ++alpha_at;
    }
  }

  // Whether the samples are grey, RGB, CMYK or indices, which we convert ourselves.
  bool is_plain() const {
    return photometric <= PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_SEPARATED;
  }
  int channels() const { return (photometric >= PHOTOMETRIC_RGB ? 3 : 1) + (has_alpha ? 1 : 0); }

  std::int64_t width;
  std::int64_t height;
  int bits;
  int samples;
  bool planar;
  int photometric;
  int colours;
  bool has_alpha = false;
  bool alpha_is_guessed = false;
  bool premultiplied = false;
  int alpha_at = 0;  // among a pixel's samples
};

// Writes every `stride`th sample of `target`. All but 16-bit samples are packed high bit first.
template <class Sample>
void unpack(const std::uint8_t* source, int bits, std::span<Sample> target, std::size_t stride) {
  if (bits == 8 * sizeof(Sample) && stride == 1) {
    std::memcpy(target.data(), source, target.size_bytes());
    return;
  }
  std::uint32_t pending = 0;
  int pending_bits = 0;
  for (std::size_t i = 0; i < target.size(); i += stride) {
    if (bits == 16) {
      std::memcpy(&target[i], source + i / stride * 2, sizeof(Sample));
      continue;
    }
    for (; pending_bits < bits; pending_bits += 8) pending = pending << 8 | *source++;
    pending_bits -= bits;
    target[i] = static_cast<Sample>(pending >> pending_bits & ((1U << bits) - 1));
  }
}

// A page's rows, top to bottom, with the samples of each pixel side by side.
template <class Sample>
class RowReader {
 public:
  RowReader(const File& file, const TiffHandle& tiff, const Layout& layout)
      : bits_(layout.bits), row_(layout.width * layout.samples) {
    for (int plane = 0; plane < (layout.planar ? layout.samples : 1); ++plane) {
      planes_.emplace_back(file, TIFFCurrentDirOffset(tiff.get()), plane);
    }
  }

  std::span<const Sample> operator()(std::uint32_t y) {
    for (std::size_t i = 0; i < planes_.size(); ++i) {
      unpack(planes_[i].row(y), bits_, std::span(row_).subspan(i), planes_.size());
    }
    return row_;
  }

 private:
  int bits_;
  std::deque<PlaneReader> planes_;
  std::vector<Sample> row_;
};

// Turns a row of stored samples into grey or RGB, with straight alpha, over Sample's whole range.
template <class Sample>
class ColourConverter {
 public:
  ColourConverter(const TiffHandle& tiff, const Layout& layout, std::uint32_t maximum)
      : layout_(layout), levels_(1 << layout.bits), row_(layout.width * layout.channels()) {
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      levels_[i] = full_range<Sample>(std::min<std::size_t>(i, maximum), maximum);
    }
    if (layout.photometric == PHOTOMETRIC_PALETTE) read_palette(tiff);
  }

  const Sample* operator()(const Sample* source) {
    const int photometric = layout_.photometric;
    const bool as_stored =
        layout_.bits == 8 * sizeof(Sample) && !layout_.premultiplied &&
        layout_.samples == layout_.channels() &&
        (photometric == PHOTOMETRIC_MINISBLACK || photometric == PHOTOMETRIC_RGB);
    if (as_stored) return source;
    if (layout_.samples == 1 && layout_.channels() == 1) {  // the common bilevel scan
      const Sample flip = photometric == PHOTOMETRIC_MINISWHITE ? kFull : 0;
      std::transform(
          source, source + row_.size(), row_.begin(),
          [flip, levels = levels_.data()](Sample value) { return levels[value] ^ flip; });
      return row_.data();
    }
    for (std::int64_t x = 0; x < layout_.width; ++x) {
      convert_pixel(source + x * layout_.samples, &row_[x * layout_.channels()]);
    }
    return row_.data();
  }

 private:
  static constexpr std::uint32_t kFull = std::numeric_limits<Sample>::max();

  void read_palette(const TiffHandle& tiff) {
    std::array<const std::uint16_t*, 3> maps{};
    tiff.check(TIFFGetField(tiff.get(), TIFFTAG_COLORMAP, &maps[0], &maps[1], &maps[2]) != 0);
    // Some writers put 8-bit values in the 16-bit map.
    const bool narrow = std::ranges::all_of(maps, [&](const std::uint16_t* map) {
      return *std::max_element(map, map + levels_.size()) < 256;
    });
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      for (const auto* map : maps)
        palette_.push_back(full_range<Sample>(map[i], narrow ? 255 : 65535));
    }
  }

  void convert_pixel(const Sample* source, Sample* target) const {
    const std::uint32_t alpha = layout_.has_alpha ? levels_[source[layout_.alpha_at]] : kFull;
    const auto level = [&](int i) {
      const std::uint32_t value = levels_[source[i]];
      return layout_.premultiplied && alpha > 0 ? full_range<Sample>(std::min(value, alpha), alpha)
                                                : static_cast<Sample>(value);
    };
    for (int i = 0; i < layout_.channels() - (layout_.has_alpha ? 1 : 0); ++i) {
      switch (layout_.photometric) {
        case PHOTOMETRIC_MINISWHITE:
          *target++ = kFull - level(i);
          break;
        case PHOTOMETRIC_PALETTE:
          *target++ = palette_[*source * 3 + i];
          break;
        case PHOTOMETRIC_SEPARATED:
          *target++ = light_under_inks(level(i), level(3));
          break;
        default:
          *target++ = level(i);
      }
    }
    if (layout_.has_alpha) *target = static_cast<Sample>(alpha);
  }

  Layout layout_;
  std::vector<Sample> levels_;
  std::vector<Sample> palette_;
  std::vector<Sample> row_;
};

// The value of full ink. Samples that count ink are turned into light, after which PageBuilder
// could no longer tell how many of their 16 bits are used.
std::uint32_t guess_full_ink(const File& file, const TiffHandle& tiff, const Layout& layout) {
  RowReader<std::uint16_t> rows(file, tiff, layout);
  DepthGuess depth;
  for (std::uint32_t y = 0; y < layout.height && !depth.is_settled(); ++y) {
    for (const std::uint16_t sample : rows(y)) depth.add(sample);
  }
  return depth.maximum();
}

template <class Sample>
bool has_visible_pixel(const File& file, const TiffHandle& tiff, const Layout& layout) {
  RowReader<Sample> rows(file, tiff, layout);
  for (std::uint32_t y = 0; y < layout.height; ++y) {
    const std::span row = rows(y);
    for (std::size_t i = layout.alpha_at; i < row.size(); i += layout.samples) {
      if (row[i] > 0) return true;
    }
  }
  return false;
}

template <class Sample>
Image read_plain(const File& file, const TiffHandle& tiff, Layout layout,
                 const DecodeOptions& options) {
  if (layout.alpha_is_guessed) layout.has_alpha = has_visible_pixel<Sample>(file, tiff, layout);
  PageBuilder<Sample> page(layout.width, layout.height, layout.channels(), options);
  const bool counts_ink =
      layout.photometric == PHOTOMETRIC_MINISWHITE || layout.photometric == PHOTOMETRIC_SEPARATED;
  if (layout.bits < 16 || counts_ink) page.trust_depth();
  ColourConverter<Sample> convert(tiff, layout,
                                  layout.bits == 16 && counts_ink
                                      ? guess_full_ink(file, tiff, layout)
                                      : (1 << layout.bits) - 1);
  RowReader<Sample> rows(file, tiff, layout);
  for (std::uint32_t y = 0; y < layout.height; ++y) page.add_row(convert(rows(y).data()));
  return std::move(page).finish();
}

// YCbCr, old-style JPEG, CIELab and the like, which libtiff converts.
Image read_as_rgba(const TiffHandle& tiff, const Layout& layout, const DecodeOptions& options) {
  std::array<char, 1024> reason{};
  TIFFRGBAImage reader{};
  if (TIFFRGBAImageBegin(&reader, tiff.get(), 1, reason.data()) == 0) {
    throw_if_out_of_memory();
    throw std::runtime_error(std::string("cannot decode TIFF: ") + reason.data());
  }
  const std::unique_ptr<TIFFRGBAImage, void (*)(TIFFRGBAImage*)> end(&reader, TIFFRGBAImageEnd);
  reader.req_orientation = reader.orientation;
  const std::int64_t band_height = std::min<std::int64_t>(
      layout.height, tiff.field<std::uint32_t>(
                         TIFFIsTiled(tiff.get()) != 0 ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP));
  PageBuilder<std::uint8_t> page(layout.width, layout.height, 4, options);
  std::vector<std::uint8_t> band = band_buffer(band_height, layout.width * 4);
  for (; reader.row_offset < layout.height; reader.row_offset += band_height) {
    const std::int64_t rows = std::min(band_height, layout.height - reader.row_offset);
    tiff.check(TIFFRGBAImageGet(&reader, reinterpret_cast<std::uint32_t*>(band.data()),
                                layout.width, rows) != 0);
    for (std::int64_t y = 0; y < rows; ++y) page.add_row(&band[y * layout.width * 4]);
  }
  return std::move(page).finish();
}

Image read_as_stored(const File& file, const TiffHandle& tiff, const Layout& layout,
                     const DecodeOptions& options) {
  check_page_size(layout.width, layout.height);
  if (!layout.is_plain()) return read_as_rgba(tiff, layout, options);
  const auto format = tiff.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  if (layout.bits < 1 || layout.bits > 16 ||
      (format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID)) {
    throw std::runtime_error("only TIFF with unsigned samples of 1 to 16 bits is read");
  }
  if (layout.samples < layout.colours || layout.samples > kMostSamples) {
    throw std::runtime_error("the TIFF has the wrong number of samples for its colours");
  }
  return layout.bits > 8 ? read_plain<std::uint16_t>(file, tiff, layout, options)
                         : read_plain<std::uint8_t>(file, tiff, layout, options);
}

class Tiff : public Document {
 public:
  explicit Tiff(File file) : file_(std::move(file)), directories_(find_tiff_pages(file_)) {}

  int page_count() const override { return static_cast<int>(directories_.size()); }

  Image read(int index, const DecodeOptions& options) const override {
    if (directories_.at(index) == 0) throw later_pages_lost("TIFF");
    const TiffDirectory tags(file_, directories_[index]);
    check_tags(file_, tags);
    const TiffHandle tiff(file_, directories_[index]);
    Image image = read_as_stored(file_, tiff, Layout(tiff, tags), options);
    check_data(file_, tags, tiff);
    return as_displayed(std::move(image), tags.geometry(), options);
  }

 private:
  File file_;
  std::vector<std::uint64_t> directories_;
};

}  // namespace

std::unique_ptr<Document> open_tiff(File file) {
  return std::make_unique<Tiff>(std::move(file));
}

}  // namespace recto::codecs
