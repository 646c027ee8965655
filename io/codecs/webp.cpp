#include <webp/decode.h>

#include "recto/io/bytes.h"
#include "recto/io/codecs/chunks.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/tensor/tensor.h"

namespace recto::codecs {
namespace {

// How much of the file a decoder cannot do without. Encoders end with a few spare bytes.
std::size_t surely_needed(const Chunk& pixels) {
  constexpr std::size_t kSpareBytes = 16;
  return pixels.end() - std::min<std::size_t>(pixels.size, kSpareBytes);
}

Chunk find_pixels(const File& file) {
  for (const Chunk& chunk : webp_chunks(file)) {
    if (chunk.type != "VP8 " && chunk.type != "VP8L") continue;
    if (chunk.end() > file.size()) throw truncated("WebP", file);
    // Lossless encoders write a repetition as a copy, and never as the same code over and over.
    if (chunk.type == "VP8L" && has_stretch_of_zeros(file, chunk.offset, chunk.end())) {
      throw damaged("WebP", "it has zeros in place of data");
    }
    return chunk;
  }
  throw damaged("WebP", "it has no image");
}

}  // namespace

Image read_webp(const File& file, const DecodeOptions& options) {
  const std::string bytes = file.read_at(0, file.size());
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  const auto check = [&](VP8StatusCode status) {
    if (status == VP8_STATUS_NOT_ENOUGH_DATA) throw truncated("WebP", file);
    if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != VP8_STATUS_OK) throw damaged("WebP", "its data cannot be decoded");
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

  const std::unique_ptr<WebPIDecoder, void (*)(WebPIDecoder*)> decoder(
      WebPIDecode(nullptr, 0, &config), WebPIDelete);
  if (decoder == nullptr) throw std::bad_alloc();
  // WebP has no checksum, but damaged data is seldom used up just as the page is full.
  VP8StatusCode status = WebPIUpdate(decoder.get(), data, surely_needed(find_pixels(file)));
  if (status == VP8_STATUS_OK) throw damaged("WebP", "it has more data than its pixels need");
  if (status == VP8_STATUS_SUSPENDED) status = WebPIUpdate(decoder.get(), data, bytes.size());
  check(status);
  return page_from(image, options);
}

}  // namespace recto::codecs
