#include <openjpeg.h>

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "recto/io/codecs/chunks.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/jpeg2000_check.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/tensor/tensor.h"

namespace recto::codecs {
namespace {

// OpenJPEG holds every sample in 32 bits, so a large page is decoded in bands of this many.
constexpr std::int64_t kBandSamples = 24'000'000;

// Most warnings are about odd boxes. After these, OpenJPEG goes on with what data it has.
bool means_damage(std::string_view warning) {
  return std::ranges::any_of(
      std::array{"EPH marker", "Stream too short", "segment too long", "Failed to decode"},
      [&](const char* words) { return warning.find(words) != std::string_view::npos; });
}

// One pass over the file: OpenJPEG can decode a tiled file only once.
class Decoder {
 public:
  Decoder(const File& file, int levels_skipped) : file_(file) {
    codec_.reset(
        opj_create_decompress(file.read_at(0, 2) == "\xff\x4f" ? OPJ_CODEC_J2K : OPJ_CODEC_JP2));
    if (stream_ == nullptr || codec_ == nullptr) throw std::bad_alloc();
    opj_stream_set_user_data(stream_.get(), this, nullptr);
    opj_stream_set_user_data_length(stream_.get(), file.size());
    opj_stream_set_read_function(stream_.get(), [](void* target, OPJ_SIZE_T size, void* user) {
      const std::size_t count = self(user).file_.read_at(self(user).offset_, target, size);
      self(user).offset_ += count;
      return count > 0 ? count : static_cast<OPJ_SIZE_T>(-1);
    });
    opj_stream_set_skip_function(stream_.get(), [](OPJ_OFF_T count, void* user) {
      self(user).offset_ += count;
      return count;
    });
    opj_stream_set_seek_function(stream_.get(), [](OPJ_OFF_T offset, void* user) {
      self(user).offset_ = offset;
      return OPJ_TRUE;
    });
    const auto keep_first = [](const char* message, void* user) {
      if (self(user).error_.empty()) self(user).error_ = message;
    };
    opj_set_error_handler(codec_.get(), keep_first, this);
    const auto on_warning = [](const char* message, void* user) {
      if (self(user).error_.empty() && means_damage(message)) self(user).error_ = message;
    };
    opj_set_warning_handler(codec_.get(), on_warning, this);
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    parameters.cp_reduce = levels_skipped;
    check(opj_setup_decoder(codec_.get(), &parameters));
    opj_image_t* image = nullptr;
    const OPJ_BOOL succeeded = opj_read_header(stream_.get(), codec_.get(), &image);
    image_.reset(image);
    check(succeeded);
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  const opj_image_t& image() const { return *image_; }

  int most_levels_skipped() const {
    opj_codestream_info_v2_t* info = opj_get_cstr_info(codec_.get());
    if (info == nullptr) throw std::bad_alloc();
    OPJ_UINT32 levels = 31;
    for (OPJ_UINT32 i = 0; i < info->nbcomps; ++i) {
      levels = std::min(levels, info->m_default_tile_info.tccp_info[i].numresolutions - 1);
    }
    opj_destroy_cstr_info(&info);
    return static_cast<int>(levels);
  }

  const opj_image_t& decode(std::int64_t top, std::int64_t bottom) {
    check(opj_set_decode_area(codec_.get(), image_.get(), image_->x0, top, image_->x1, bottom));
    check(opj_decode(codec_.get(), stream_.get(), image_.get()));
    return *image_;
  }

 private:
  static Decoder& self(void* user) { return *static_cast<Decoder*>(user); }

  void check(OPJ_BOOL succeeded) const {
    if (succeeded != 0 && error_.empty()) return;
    throw_if_out_of_memory();
    throw std::runtime_error("JPEG 2000 is damaged or cut short: " +
                             error_.substr(0, error_.find('\n')));
  }

  const File& file_;
  std::uint64_t offset_ = 0;
  std::string error_;
  std::unique_ptr<opj_stream_t, void (*)(opj_stream_t*)> stream_{
      opj_stream_default_create(OPJ_TRUE), opj_stream_destroy};
  std::unique_ptr<opj_codec_t, void (*)(opj_codec_t*)> codec_{nullptr, opj_destroy_codec};
  std::unique_ptr<opj_image_t, void (*)(opj_image_t*)> image_{nullptr, opj_image_destroy};
};

// Row y of a component that may be subsampled, signed, and of any depth.
void copy_component(const opj_image_comp_t& component, std::uint32_t y,
                    std::span<std::uint16_t> row, int index, int components) {
  if (component.data == nullptr || component.w == 0 || component.h == 0 || component.prec > 16) {
    throw UnknownForm("JPEG 2000 has a component that is empty or deeper than 16 bits");
  }
  const int white = (1 << component.prec) - 1;
  const int bias = component.sgnd != 0 ? (white + 1) / 2 : 0;
  const OPJ_INT32* source =
      component.data + std::size_t{std::min(y / component.dy, component.h - 1)} * component.w;
  for (std::uint32_t x = 0; x < row.size() / components; ++x) {
    const int value = source[std::min(x / component.dx, component.w - 1)];
    row[x * components + index] =
        full_range<std::uint16_t>(std::clamp(value, -bias, white - bias) + bias, white);
  }
}

void ycc_to_rgb(std::span<std::uint16_t> row, int components) {
  for (std::size_t i = 0; i < row.size(); i += components) {
    const std::int64_t blue = row[i + 1] - 0x8080;
    const std::int64_t red = row[i + 2] - 0x8080;
    const std::array<std::int64_t, 3> changes{91881 * red, -22554 * blue - 46802 * red,
                                              116130 * blue};
    std::ranges::transform(changes, &row[i], [y = row[i]](std::int64_t change) {
      return static_cast<std::uint16_t>(std::clamp<std::int64_t>(y + (change >> 16), 0, 65535));
    });
  }
}

void cmyk_to_rgb(std::span<std::uint16_t> row) {
  for (std::size_t x = 0; x < row.size() / 4; ++x) {
    const std::uint16_t black = row[x * 4 + 3];
    for (int i = 0; i < 3; ++i) row[x * 3 + i] = light_under_inks(row[x * 4 + i], black);
  }
}

int components_used(const opj_image_t& band) {
  return static_cast<int>(std::min(band.numcomps, 4U));
}

bool is_cmyk(const opj_image_t& band) {
  return band.color_space == OPJ_CLRSPC_CMYK && band.numcomps >= 4;
}

void add_band(PageBuilder<std::uint16_t>& page, const opj_image_t& band, int width) {
  const int components = components_used(band);
  // A bare codestream names no colours, but only chroma is ever subsampled.
  const bool ycc = components >= 3 && (band.color_space == OPJ_CLRSPC_SYCC || band.comps[1].dx > 1);
  std::vector<std::uint16_t> row(width * components);
  for (std::uint32_t y = 0; y < band.comps[0].h; ++y) {
    for (int i = 0; i < components; ++i) copy_component(band.comps[i], y, row, i, components);
    if (ycc) ycc_to_rgb(row, components);
    if (is_cmyk(band)) cmyk_to_rgb(row);
    page.add_row(row.data());
  }
}

}  // namespace

Image read_jpeg2000(const File& file, const DecodeOptions& options) {
  const Decoder header(file, 0);
  const opj_image_t& whole = header.image();
  check_page_size(whole.x1 - whole.x0, whole.y1 - whole.y0);
  if (std::max(whole.x1, whole.y1) > 1U << 30) {
    throw std::runtime_error("JPEG 2000 places its page too far from the origin");
  }
  if (whole.comps[0].dx != 1 || whole.comps[0].dy != 1) {
    throw UnknownForm("JPEG 2000 whose first component is subsampled is not read");
  }
  const unsigned wanted = reduction_for(whole.x1 - whole.x0, whole.y1 - whole.y0, options);
  const std::vector<Chunk> boxes = jpeg2000_boxes(file);
  const Chunk* codestream = find_chunk(boxes, "jp2c");
  check_codestream(file, codestream != nullptr ? codestream->offset : 0);
  // A lower resolution of a palette's indices would be averages, which stand for other colours.
  const int levels = find_chunk(boxes, "pclr") != nullptr
                         ? 0
                         : std::min(std::countr_zero(wanted), header.most_levels_skipped());
  const int width = divide_up(whole.x1, 1 << levels) - divide_up(whole.x0, 1 << levels);
  const int height = divide_up(whole.y1, 1 << levels) - divide_up(whole.y0, 1 << levels);
  check_page_size(width, height);
  // Even, so that subsampled rows are not split.
  const std::int64_t step = (kBandSamples / width / whole.numcomps / 2 + 1) * 2 << levels;

  // A palette changes the number of components, so that is known only from the first band.
  std::optional<PageBuilder<std::uint16_t>> page;
  for (std::int64_t top = whole.y0; top < whole.y1;) {
    // The last band takes a short remainder too, which on its own might have no rows.
    const std::int64_t bottom = whole.y1 - top <= step + (2 << levels) ? whole.y1 : top + step;
    Decoder decoder(file, levels);
    const opj_image_t& band = decoder.decode(top, bottom);
    if (!page) page.emplace(width, height, is_cmyk(band) ? 3 : components_used(band), options);
    if (band.comps[0].prec < 16) page->trust_depth();
    add_band(*page, band, width);
    top = bottom;
  }
  return std::move(*page).finish();
}

}  // namespace recto::codecs
