#include "recto/io/encode.h"

#include <stdexcept>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

namespace recto {

std::string encode_jpeg(const Image& image, int quality) {
  std::string file;
  const auto append = [](void* target, void* bytes, int size) {
    static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), size);
  };
  if (stbi_write_jpg_to_func(append, &file, image.width, image.height, image.channels,
                             image.pixels.data(), quality) == 0) {
    throw std::runtime_error("the image cannot be written as JPEG");
  }
  return file;
}

std::string encode_base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view three = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < three.size(); ++i) {
      bits |= std::uint32_t{static_cast<unsigned char>(three[i])} << (16 - 8 * i);
    }
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= three.size() ? kDigits[(bits >> (18 - 6 * i)) % 64] : '=';
    }
  }
  return text;
}

// JSON has '<' only within strings, where its escape means the same.
std::string safe_in_script(std::string_view json) {
  std::string text;
  for (const char letter : json) {
    text += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
  return text;
}

}  // namespace recto
