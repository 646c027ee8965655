// Unlike stb_image, libpng checks CRCs and gives a page row by row, at any size.

#include <png.h>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"

namespace recto::codecs {
namespace {

struct Reader {
  explicit Reader(const File& source) : file(source) {
    // libpng's error handler must not return, and may be unwound through.
    png = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr,
        [](png_structp, png_const_charp message) {
          throw_if_out_of_memory();
          throw std::runtime_error(std::string("cannot decode PNG: ") + message);
        },
        [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png, this, [](png_structp codec, png_bytep target, std::size_t size) {
      auto& self = *static_cast<Reader*>(png_get_io_ptr(codec));
      if (self.file.read_at(self.offset, target, size) != size) throw truncated("PNG", self.file);
      self.offset += size;
    });
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }

  const File& file;
  std::uint64_t offset = 0;
  png_structp png;
  png_infop info;
};

template <class Sample>
Image read_rows(png_structp png, png_infop info, int passes, const DecodeOptions& options) {
  const std::size_t height = png_get_image_height(png, info);
  PageBuilder<Sample> page(png_get_image_width(png, info), height, png_get_channels(png, info),
                           options);
  const std::size_t row_size = png_get_rowbytes(png, info) / sizeof(Sample);
  // An interlaced page has no whole row before its last pass.
  const std::size_t rows_held = passes > 1 ? height : 1;
  const auto rows = std::make_unique_for_overwrite<Sample[]>(rows_held * row_size);
  for (int pass = 1; pass <= passes; ++pass) {
    for (std::size_t y = 0; y < height; ++y) {
      Sample* row = &rows[y % rows_held * row_size];
      png_read_row(png, reinterpret_cast<png_bytep>(row), nullptr);
      if (pass == passes) page.add_row(row);
    }
  }
  png_read_end(png, nullptr);
  return std::move(page).finish();
}

}  // namespace

Image read_png(const File& file, const DecodeOptions& options) {
  Reader reader(file);
  // Our own check of the size gives the better message.
  png_set_user_limits(reader.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(reader.png, reader.info);
  check_page_size(png_get_image_width(reader.png, reader.info),
                  png_get_image_height(reader.png, reader.info));
  png_set_expand(reader.png);
  png_set_swap(reader.png);
  const int passes = png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);
  return png_get_bit_depth(reader.png, reader.info) == 16
             ? read_rows<std::uint16_t>(reader.png, reader.info, passes, options)
             : read_rows<std::uint8_t>(reader.png, reader.info, passes, options);
}

}  // namespace recto::codecs
