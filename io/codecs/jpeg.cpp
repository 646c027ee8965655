// jpeglib.h needs FILE and size_t to be declared first.
#include <cstdio>

#include <jerror.h>
#include <jpeglib.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <deque>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/tensor/memory.h"

namespace recto::codecs {
namespace {

// Each scan of a progressive file costs a pass over the page, and real ones have about ten.
constexpr int kMostScans = 500;

// libjpeg's error handler must not return. It holds nothing on its stack, so we unwind through it.
[[noreturn]] void fail(j_common_ptr codec) {
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  throw std::runtime_error(std::string("cannot decode JPEG: ") + message.data());
}

// After these warnings libjpeg would make up the pixels that it lacks.
void on_message(j_common_ptr codec, int /*level*/) {
  const int code = codec->err->msg_code;
  if (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE || code == JWRN_MUST_RESYNC)
    fail(codec);
}

// One colour's coefficients, which a progressive file keeps whole until its last scan. In libjpeg's
// own memory, taking their pages one by one costs a third as much as decoding them.
class Coefficients {
 public:
  // A colour that the result leaves out needs only the rows that are being decoded.
  Coefficients(std::size_t width, std::size_t height, bool is_kept)
      : width_(width),
        is_kept_(is_kept),
        memory_(allocate_on_host(width * height * sizeof(JBLOCK) / sizeof(float))),
        rows_(height) {}

  // Rows are cleared as they are first asked for, so a short file touches little memory.
  JBLOCKARRAY rows(std::size_t first, std::size_t count) {
    if (!is_kept_) first = 0;
    for (; cleared_ < first + count; ++cleared_) {
      rows_.at(cleared_) = reinterpret_cast<JBLOCKROW>(memory_.get()) + cleared_ * width_;
      std::memset(rows_[cleared_], 0, width_ * sizeof(JBLOCK));
    }
    return &rows_[first];
  }

 private:
  std::size_t width_;
  bool is_kept_;
  Buffer memory_;
  std::vector<JBLOCKROW> rows_;
  std::size_t cleared_ = 0;
};

class Decompressor : public jpeg_decompress_struct {
 public:
  explicit Decompressor(const File& file) : jpeg_decompress_struct{}, file_(file) {
    err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = on_message;
    jpeg_create_decompress(this);
    source_.init_source = source_.term_source = [](j_decompress_ptr) {};
    source_.fill_input_buffer = [](j_decompress_ptr codec) { return self(codec).fill(); };
    source_.skip_input_data = [](j_decompress_ptr codec, long count) { self(codec).skip(count); };
    source_.resync_to_restart = jpeg_resync_to_restart;
    src = &source_;
    progress_.progress_monitor = [](j_common_ptr codec) {
      self(reinterpret_cast<j_decompress_ptr>(codec)).cut_unwanted_scan_short();
    };
    progress = &progress_;
    mem->request_virt_barray = [](j_common_ptr codec, int /*pool*/, boolean /*cleared*/,
                                  JDIMENSION width, JDIMENSION height, JDIMENSION most_rows) {
      Decompressor& jpeg = self(reinterpret_cast<j_decompress_ptr>(codec));
      const bool is_kept = jpeg.comp_info[jpeg.coefficients_.size()].component_needed != FALSE;
      return reinterpret_cast<jvirt_barray_ptr>(
          &jpeg.coefficients_.emplace_back(width, is_kept ? height : most_rows, is_kept));
    };
    mem->access_virt_barray = [](j_common_ptr /*codec*/, jvirt_barray_ptr plane, JDIMENSION first,
                                 JDIMENSION count, boolean /*writable*/) {
      return reinterpret_cast<Coefficients*>(plane)->rows(first, count);
    };
  }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { jpeg_destroy_decompress(this); }

 private:
  static Decompressor& self(j_decompress_ptr codec) { return static_cast<Decompressor&>(*codec); }

  boolean fill() {
    if (input_scan_number > kMostScans) throw std::runtime_error("JPEG has too many scans");
    source_.next_input_byte = block_.data();
    source_.bytes_in_buffer = file_.read_at(offset_, block_.data(), block_.size());
    if (source_.bytes_in_buffer == 0) throw truncated("JPEG", file_);
    offset_ += source_.bytes_in_buffer;
    return TRUE;
  }

  // libjpeg decodes the scans of colours that a grey result has no use for. Told that it is on a
  // scan's last row, it decodes that one and then looks for the next scan.
  void cut_unwanted_scan_short() {
    const bool begins_one_colour = comps_in_scan == 1 && input_iMCU_row == 0;
    if (begins_one_colour && cur_comp_info[0]->component_needed == FALSE) {
      input_iMCU_row = total_iMCU_rows - 1;
    }
  }

  void skip(long count) {
    offset_ = offset_ - source_.bytes_in_buffer + std::max(count, 0L);
    source_.bytes_in_buffer = 0;
  }

  const File& file_;
  std::uint64_t offset_ = 0;
  std::vector<JOCTET> block_ = std::vector<JOCTET>(1 << 18);
  std::deque<Coefficients> coefficients_;
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
  jpeg_progress_mgr progress_{};
};

// Adobe's programs, which write nearly all CMYK JPEG, store 255 for no ink.
void inverted_cmyk_to_rgb(std::span<std::uint8_t> row) {
  for (std::size_t x = 0; x < row.size() / 4; ++x) {
    const std::uint8_t black = 255 - row[x * 4 + 3];
    for (int i = 0; i < 3; ++i) {
      row[x * 3 + i] = light_under_inks<std::uint8_t>(255 - row[x * 4 + i], black);
    }
  }
}

}  // namespace

Image read_jpeg(const File& file, const DecodeOptions& options) {
  Decompressor jpeg(file);
  jpeg_read_header(&jpeg, TRUE);
  check_page_size(jpeg.image_width, jpeg.image_height);
  const bool cmyk = jpeg.out_color_space == JCS_CMYK;
  if (options.grey && !cmyk) jpeg.out_color_space = JCS_GRAYSCALE;
  jpeg.scale_denom = std::min(8, reduction_for(jpeg.image_width, jpeg.image_height, options));
  jpeg_start_decompress(&jpeg);
  if (jpeg.out_color_space == JCS_UNKNOWN) throw std::runtime_error("JPEG has unknown colours");

  PageBuilder<std::uint8_t> page(jpeg.output_width, jpeg.output_height,
                                 cmyk ? 3 : jpeg.output_components, options);
  std::vector<std::uint8_t> row(jpeg.output_width * jpeg.output_components);
  for (JSAMPROW target = row.data(); jpeg.output_scanline < jpeg.output_height;) {
    jpeg_read_scanlines(&jpeg, &target, 1);
    if (cmyk) inverted_cmyk_to_rgb(row);
    page.add_row(row.data());
  }
  return std::move(page).finish();
}

}  // namespace recto::codecs
