#include <algorithm>
#include <array>
#include <cstring>

#include "recto/io/codecs/chunks.h"
#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/page_builder.h"
#include "recto/io/codecs/scanner.h"

// Only the formats that we name: stb_image's other decoders have had the most faults.
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#define STBI_ASSERT(condition) ((condition) ? void() : throw std::runtime_error("damaged image"))
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#include <stb_image.h>

namespace recto::codecs {
namespace {

// stb_image reads zeros past the end and reports success; these callbacks notice when it does.
struct Input {
  std::string_view rest;
  bool overrun = false;
};

constexpr stbi_io_callbacks kCallbacks{
    [](void* user, char* target, int size) {
      auto& input = *static_cast<Input*>(user);
      input.overrun |= input.rest.empty() && size > 0;
      const std::size_t count = input.rest.copy(target, size);
      input.rest.remove_prefix(count);
      return static_cast<int>(count);
    },
    [](void* user, int count) {
      auto& input = *static_cast<Input*>(user);
      input.rest.remove_prefix(std::min<std::size_t>(count, input.rest.size()));
    },
    [](void* user) { return static_cast<int>(static_cast<Input*>(user)->rest.empty()); }};

void check(bool succeeded, const Input& input, const File& file) {
  if (input.overrun) throw truncated("the image", file);
  if (succeeded) return;
  throw_if_out_of_memory();
  throw std::runtime_error(std::string("cannot decode: ") + stbi_failure_reason());
}

constexpr auto kCrcTable = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t i = 0; i < table.size(); ++i) {
    table[i] = i;
    for (int bit = 0; bit < 8; ++bit) table[i] = table[i] >> 1 ^ (table[i] & 1) * 0xedb88320;
  }
  return table;
}();

// stb_image does not. As in libpng, only the chunks with a capital first letter matter.
void check_png_checksums(const File& file, std::string_view bytes) {
  for (const Chunk& chunk : png_chunks(file)) {
    if (chunk.end() + 4 > bytes.size()) throw truncated("PNG", file);
    if (chunk.type[0] >= 'a') continue;
    std::uint32_t crc = ~0U;
    for (const std::uint8_t byte : bytes.substr(chunk.offset - 4, chunk.size + 4)) {
      crc = kCrcTable[(crc ^ byte) & 255] ^ crc >> 8;
    }
    if (~crc != number_at(bytes, chunk.end(), 4)) throw damaged("PNG", "a checksum is wrong");
  }
}

template <class Sample, class Load>
Image decode(Load load, Input input, const File& file, const DecodeOptions& options) {
  int width = 0;
  int height = 0;
  int channels = 0;
  const std::unique_ptr<Sample, void (*)(void*)> samples(
      load(&kCallbacks, &input, &width, &height, &channels, 0), stbi_image_free);
  check(samples != nullptr, input, file);
  PageBuilder<Sample> page(width, height, channels, options);
  for (std::ptrdiff_t y = 0; y < height; ++y) page.add_row(samples.get() + y * width * channels);
  return std::move(page).finish();
}

}  // namespace

Image read_with_stb(const File& file, const DecodeOptions& options) {
  const std::string bytes = file.read_at(0, file.size());
  if (bytes.starts_with("\x89PNG")) check_png_checksums(file, bytes);
  Input probe{bytes};
  int width = 0;
  int height = 0;
  const bool known = stbi_info_from_callbacks(&kCallbacks, &probe, &width, &height, nullptr) != 0;
  // When the header is at fault, only loading gives the cause.
  if (known) check_page_size(width, height);
  probe = {bytes};
  return stbi_is_16_bit_from_callbacks(&kCallbacks, &probe) != 0
             ? decode<std::uint16_t>(stbi_load_16_from_callbacks, {bytes}, file, options)
             : decode<std::uint8_t>(stbi_load_from_callbacks, {bytes}, file, options);
}

}  // namespace recto::codecs
