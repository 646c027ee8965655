#include <webp/decode.h>

#include "recto/io/bytes.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/tensor/tensor.h"

namespace recto::codecs {

Image read_webp(const File& file, const DecodeOptions& options) {
  const std::string bytes = file.read_at(0, file.size());
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const auto check = [&](VP8StatusCode status) {
    if (status == VP8_STATUS_NOT_ENOUGH_DATA) throw truncated("WebP", file);
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != VP8_STATUS_OK) throw std::runtime_error("WebP is damaged");
  };
  // libwebp would not miss the EXIF at the end.
  if (load<std::uint32_t>(bytes, 4) > bytes.size() - 8) throw truncated("WebP", file);
  WebPDecoderConfig config;
  if (WebPInitDecoderConfig(&config) == 0)
    throw std::runtime_error("libwebp has the wrong version");
  check(WebPGetFeatures(data, bytes.size(), &config.input));
  if (config.input.has_animation != 0) throw std::runtime_error("animated WebP is not read");
  check_page_size(config.input.width, config.input.height);

  const int reduction = reduction_for(config.input.width, config.input.height, options);
  Image image = Image::filled(divide_up(config.input.width, reduction),
                              divide_up(config.input.height, reduction), 0,
                              config.input.has_alpha != 0 ? 4 : 3);
  config.options.use_scaling = reduction > 1 ? 1 : 0;
  config.options.scaled_width = image.width;
  config.options.scaled_height = image.height;
  config.output.colorspace = image.has_alpha() ? MODE_RGBA : MODE_RGB;
  config.output.is_external_memory = 1;
  config.output.u.RGBA = {image.pixels.data(), static_cast<int>(image.row_size()),
                          image.pixels.size()};
  check(WebPDecode(data, bytes.size(), &config));

  PageBuilder<std::uint8_t> page(image.width, image.height, image.channels, options);
  for (int y = 0; y < image.height; ++y) page.add_row(image.row(y));
  return std::move(page).finish();
}

}  // namespace recto::codecs
