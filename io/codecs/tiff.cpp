#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/orientation.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/tiff_handle.h"

namespace recto::codecs {
namespace {

constexpr std::uint64_t kLargestBand = 600'000'000;
constexpr int kMostSamples = 16;

struct Layout {
  explicit Layout(const TiffHandle& tiff)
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
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const int extra = count > 0 && samples > colours ? kinds[0] : EXTRASAMPLE_UNSPECIFIED;
    has_alpha = extra != EXTRASAMPLE_UNSPECIFIED;
    premultiplied = extra == EXTRASAMPLE_ASSOCALPHA;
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
  bool has_alpha;
  bool premultiplied;
};

std::vector<std::uint8_t> band_buffer(std::uint64_t rows, std::uint64_t row_size) {
  if (rows == 0 || row_size == 0 || rows > kLargestBand / row_size) {
    throw std::runtime_error("the TIFF's strips or tiles are empty or too large");
  }
  return std::vector<std::uint8_t>(rows * row_size);
}

// The packed rows of one plane, top to bottom. Each plane has a handle of its own, since a
// compressed strip can only be read in order.
class PlaneReader {
 public:
  PlaneReader(const File& file, std::uint64_t directory, int plane)
      : tiff_(file, directory),
        plane_(static_cast<std::uint16_t>(plane)),
        row_size_(TIFFScanlineSize64(tiff_.get())) {
    if (TIFFIsTiled(tiff_.get()) != 0) {
      band_height_ = tiff_.field<std::uint32_t>(TIFFTAG_TILELENGTH);
      tile_ = band_buffer(band_height_, TIFFTileRowSize64(tiff_.get()));
    }
    band_ = band_buffer(band_height_, row_size_);
  }

  const std::uint8_t* row(std::uint32_t y) {
    if (tile_.empty()) {
      tiff_.check(TIFFReadScanline(tiff_.get(), band_.data(), y, plane_) > 0);
    } else if (y % band_height_ == 0) {
      read_tiles(y);
    }
    return &band_[y % band_height_ * row_size_];
  }

 private:
  void read_tiles(std::uint32_t top) {
    const std::size_t tile_row_size = tile_.size() / band_height_;
    const auto tile_width = tiff_.field<std::uint32_t>(TIFFTAG_TILEWIDTH);
    for (std::size_t at = 0, x = 0; at < row_size_; at += tile_row_size, x += tile_width) {
      tiff_.check(TIFFReadTile(tiff_.get(), tile_.data(), x, top, 0, plane_) > 0);
      for (std::size_t y = 0; y < band_height_; ++y) {
        std::memcpy(&band_[y * row_size_ + at], &tile_[y * tile_row_size],
                    std::min(tile_row_size, row_size_ - at));
      }
    }
  }

  TiffHandle tiff_;
  std::uint16_t plane_;
  std::size_t row_size_;
  std::size_t band_height_ = 1;
  std::vector<std::uint8_t> tile_;
  std::vector<std::uint8_t> band_;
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

// Turns a row of stored samples into grey or RGB, with straight alpha, over Sample's whole range.
template <class Sample>
class ColourConverter {
 public:
  ColourConverter(const TiffHandle& tiff, const Layout& layout)
      : layout_(layout), levels_(1 << layout.bits), row_(layout.width * layout.channels()) {
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      levels_[i] = full_range<Sample>(i, levels_.size() - 1);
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
    const std::uint32_t alpha = layout_.has_alpha ? levels_[source[layout_.colours]] : kFull;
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

template <class Sample>
Image read_plain(const File& file, const TiffHandle& tiff, const Layout& layout,
                 const DecodeOptions& options) {
  PageBuilder<Sample> page(layout.width, layout.height, layout.channels(), options);
  if (layout.bits < 16) page.trust_depth();
  ColourConverter<Sample> convert(tiff, layout);
  std::deque<PlaneReader> planes;
  for (int plane = 0; plane < (layout.planar ? layout.samples : 1); ++plane) {
    planes.emplace_back(file, TIFFCurrentDirOffset(tiff.get()), plane);
  }
  std::vector<Sample> row(layout.width * layout.samples);
  for (std::uint32_t y = 0; y < layout.height; ++y) {
    for (std::size_t i = 0; i < planes.size(); ++i) {
      unpack(planes[i].row(y), layout.bits, std::span(row).subspan(i), planes.size());
    }
    page.add_row(convert(row.data()));
  }
  return std::move(page).finish();
}

// YCbCr, old-style JPEG, CIELab and the like, which libtiff converts.
Image read_as_rgba(const TiffHandle& tiff, const Layout& layout, const DecodeOptions& options) {
  std::array<char, 1024> reason{};
  TIFFRGBAImage reader{};
  if (TIFFRGBAImageBegin(&reader, tiff.get(), 1, reason.data()) == 0) {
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

Image read_as_stored(const File& file, const TiffHandle& tiff, const DecodeOptions& options) {
  const Layout layout(tiff);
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
  explicit Tiff(File file) : file_(std::move(file)) {
    const TiffHandle tiff(file_);
    const std::uint64_t first = TIFFCurrentDirOffset(tiff.get());
    bool whole = !tiff.ran_out();
    while (whole) {
      // Thumbnails, the levels of a pyramid and masks are not pages.
      const auto kind = tiff.field<std::uint32_t>(TIFFTAG_SUBFILETYPE);
      if ((kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
        directories_.push_back(TIFFCurrentDirOffset(tiff.get()));
      }
      if (TIFFLastDirectory(tiff.get()) != 0) break;
      whole = TIFFReadDirectory(tiff.get()) != 0 && !tiff.ran_out();
    }
    if (!whole) directories_.push_back(kUnreadable);
    if (directories_.empty()) directories_.push_back(first);
  }

  int page_count() const override { return static_cast<int>(directories_.size()); }

  Image read(int index, const DecodeOptions& options) const override {
    if (directories_.at(index) == kUnreadable) {
      throw std::runtime_error("TIFF is damaged or cut short: this page and any after it are lost");
    }
    const TiffHandle tiff(file_, directories_[index]);
    return upright(read_as_stored(file_, tiff, options),
                   tiff.field<std::uint16_t>(TIFFTAG_ORIENTATION));
  }

 private:
  static constexpr std::uint64_t kUnreadable = 0;

  File file_;
  std::vector<std::uint64_t> directories_;
};

}  // namespace

std::unique_ptr<Document> open_tiff(File file) {
  return std::make_unique<Tiff>(std::move(file));
}

}  // namespace recto::codecs
