// jpeglib.h needs FILE and size_t to be declared first.
#include <cstdio>

#include <jerror.h>
#include <jpeglib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/scanner.h"

namespace recto::codecs {
namespace {

// Each scan of a progressive file costs a pass over the page, and real ones have about ten.
constexpr int kMostScans = 500;

// libjpeg's error handler must not return. It holds nothing on its stack, so we unwind through it.
[[noreturn]] void fail(j_common_ptr codec) {
  const int code = codec->err->msg_code;
  if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
  std::array<char, JMSG_LENGTH_MAX> message{};
  codec->err->format_message(codec, message.data());
  const std::string text = std::string("cannot decode JPEG: ") + message.data();
  constexpr std::array kForms{JERR_BAD_PRECISION, JERR_CONVERSION_NOTIMPL, JERR_EMPTY_IMAGE,
                              JERR_IMAGE_TOO_BIG, JERR_NO_SOI};
  if (std::ranges::count(kForms, code) > 0) throw UnknownForm(text);
  throw BadImage(text);
}

// Only advice, which is harmless if the memory is not all in one piece.
void prefer_huge_pages(void* memory, std::size_t size) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  if (size >= 8 << 20 && std::align(page, page, memory, size) != nullptr) {
    ::madvise(memory, size / page * page, MADV_HUGEPAGE);
  }
}

// Parts of a file: where each ends, by where it starts.
using Gaps = std::map<std::uint64_t, std::uint64_t>;

// The scans of a progressive file that add detail to another component than `luma`.
Gaps colour_scans(std::string_view bytes, int luma) {
  Gaps scans;
  std::size_t start = 0;
  for (std::size_t at = bytes.find('\xff', 2); at < bytes.size(); at = bytes.find('\xff', at + 1)) {
    const std::uint64_t code = number_at(bytes, at + 1, 1);
    if (code == 0 || code == 0xff || (code >= JPEG_RST0 && code < JPEG_RST0 + 8)) continue;
    if (start > 0) scans[start] = at;
    if (code == JPEG_EOI) break;
    const auto header = [&](int index) {
      return static_cast<int>(number_at(bytes, at + index, 1));
    };
    const bool is_colour = code == 0xda && header(4) == 1 && header(5) != luma && header(7) > 0;
    start = is_colour ? at : 0;
    at += 1 + number_at(bytes, at + 2, 2);
  }
  return scans;
}

class Decompressor : public jpeg_decompress_struct {
 public:
  explicit Decompressor(const File& file) : jpeg_decompress_struct{}, file_(file) {
    err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = [](j_common_ptr codec, int level) {
      if (level < 0 && self(reinterpret_cast<j_decompress_ptr>(codec)).warns_of_damage()) {
        fail(codec);
      }
    };
    jpeg_create_decompress(this);
    source_.init_source = source_.term_source = [](j_decompress_ptr) {};
    source_.fill_input_buffer = [](j_decompress_ptr codec) { return self(codec).fill(); };
    source_.skip_input_data = [](j_decompress_ptr codec, long count) { self(codec).skip(count); };
    source_.resync_to_restart = jpeg_resync_to_restart;
    src = &source_;
  }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { jpeg_destroy_decompress(this); }

  // libjpeg would decode them even for a grey result, so it is given the file without them.
  void leave_out_colour_scans() {
    gaps_ = colour_scans(file_.read_at(0, file_.size()), comp_info[0].component_id);
    do_block_smoothing = FALSE;
    skip(0);
  }

  // Reads every scan of a progressive file, which is kept whole as coefficients until the last.
  // Taking their memory in small pages would cost a third as much as decoding them.
  void read_all_scans() {
    const jvirt_barray_ptr* planes = jpeg_read_coefficients(this);
    for (int i = 0; i < num_components; ++i) {
      const auto common = reinterpret_cast<j_common_ptr>(this);
      prefer_huge_pages(
          mem->access_virt_barray(common, planes[i], 0, 1, TRUE)[0],
          sizeof(JBLOCK) * comp_info[i].width_in_blocks * comp_info[i].height_in_blocks);
    }
    while (jpeg_consume_input(this) != JPEG_REACHED_EOI) {
      if (input_scan_number > kMostScans) throw std::runtime_error("JPEG has too many scans");
    }
  }

  bool has_all_of_luma() const {
    return std::ranges::all_of(coef_bits[0], [](int missing) { return missing == 0; });
  }

  std::uint64_t position() const { return offset_ - source_.bytes_in_buffer; }

  // Whether sound data could have many zeros in a row. In a file of one scan they are blank blocks
  // only if the code of all zeros ends a block, and else the same noise in block after block.
  bool may_have_zeros() {
    if (jpeg_has_multiple_scans(this) != FALSE || arith_code != FALSE) return true;
    return std::all_of(comp_info, comp_info + num_components, [&](const jpeg_component_info& part) {
      const JHUFF_TBL* table = ac_huff_tbl_ptrs[part.ac_tbl_no % NUM_HUFF_TBLS];
      return table == nullptr || table->huffval[0] == 0;
    });
  }

 private:
  static Decompressor& self(j_decompress_ptr codec) { return static_cast<Decompressor&>(*codec); }

  boolean fill() {
    while (gaps_.contains(offset_)) offset_ = gaps_[offset_];
    const auto gap = gaps_.upper_bound(offset_);
    const std::size_t size =
        gap == gaps_.end() ? block_.size() : std::min(block_.size(), gap->first - offset_);
    source_.next_input_byte = block_.data();
    source_.bytes_in_buffer = file_.read_at(offset_, block_.data(), size);
    if (source_.bytes_in_buffer == 0) throw truncated("JPEG", file_);
    offset_ += source_.bytes_in_buffer;
    return TRUE;
  }

  void skip(long count) {
    offset_ = position() + std::max(count, 0L);
    source_.bytes_in_buffer = 0;
  }

  // After most warnings, libjpeg would make up the pixels that it lacks.
  bool warns_of_damage() const {
    const int code = errors_.msg_code;
    if (code == JWRN_EXTRANEOUS_DATA) {
      return input_scan_number > 0 && !follows_padding(errors_.msg_parm.i[0]);
    }
    return code != JWRN_ADOBE_XFORM && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL;
  }

  // Bytes that are left when a scan is full show that it was decoded out of step. But some cameras
  // pad a scan with zeros, which is harmless if no more of them were taken than libjpeg reads
  // ahead.
  bool follows_padding(std::size_t unused) const {
    constexpr std::size_t kReadAhead = 16;
    const std::size_t size = std::min<std::uint64_t>(unused + 2 * kReadAhead, position());
    std::string before = file_.read_at(position() - size, size);
    before.erase(before.find_last_not_of('\xff') + 1);
    const std::size_t zeros = before.size() - (before.find_last_not_of('\0') + 1);
    return zeros >= unused && zeros <= unused + kReadAhead;
  }

  const File& file_;
  std::uint64_t offset_ = 0;
  Gaps gaps_;
  std::vector<JOCTET> block_ = std::vector<JOCTET>(1 << 18);
  jpeg_error_mgr errors_{};
  jpeg_source_mgr source_{};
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

// Gives nothing if colour scans were left out and luma is then incomplete: damage to one of them
// may have swallowed a later scan.
std::optional<Image> decode(const File& file, const DecodeOptions& options, bool every_scan) {
  Decompressor jpeg(file);
  jpeg_read_header(&jpeg, TRUE);
  check_page_size(jpeg.image_width, jpeg.image_height);
  const bool cmyk = jpeg.out_color_space == JCS_CMYK;
  if (options.grey && !cmyk) jpeg.out_color_space = JCS_GRAYSCALE;
  jpeg.scale_denom = std::min(8, reduction_for(jpeg.image_width, jpeg.image_height, options));
  const bool only_luma = !every_scan && options.grey && jpeg.jpeg_color_space == JCS_YCbCr &&
                         jpeg.progressive_mode != FALSE;
  const std::uint64_t scan_start = jpeg.position();
  if (only_luma) jpeg.leave_out_colour_scans();
  jpeg.buffered_image = jpeg_has_multiple_scans(&jpeg);
  jpeg_start_decompress(&jpeg);
  if (jpeg.buffered_image != FALSE) {
    jpeg.read_all_scans();
    jpeg_start_output(&jpeg, jpeg.input_scan_number);
  }
  if (only_luma && !jpeg.has_all_of_luma()) return std::nullopt;
  if (jpeg.out_color_space == JCS_UNKNOWN) throw std::runtime_error("JPEG has unknown colours");

  PageBuilder<std::uint8_t> page(jpeg.output_width, jpeg.output_height,
                                 cmyk ? 3 : jpeg.output_components, options);
  std::vector<std::uint8_t> row(jpeg.output_width * jpeg.output_components);
  for (JSAMPROW target = row.data(); jpeg.output_scanline < jpeg.output_height;) {
    jpeg_read_scanlines(&jpeg, &target, 1);
    if (cmyk) inverted_cmyk_to_rgb(row);
    page.add_row(row.data());
  }
  if (!jpeg.may_have_zeros() && has_stretch_of_zeros(file, scan_start, jpeg.position())) {
    throw damaged("JPEG", "it has zeros in place of data");
  }
  if (jpeg.buffered_image != FALSE) jpeg_finish_output(&jpeg);
  // Only this shows that the data and the page end together.
  jpeg_finish_decompress(&jpeg);
  return std::move(page).finish();
}

}  // namespace

Image read_jpeg(const File& file, const DecodeOptions& options) {
  for (bool every_scan = false;; every_scan = true) {
    if (std::optional<Image> image = decode(file, options, every_scan)) return std::move(*image);
  }
}

}  // namespace recto::codecs
