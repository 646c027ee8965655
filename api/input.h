#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <variant>

#include "recto/api/pages.h"

namespace recto {

// The content of an image file, in any format that recto reads.
struct Encoded {
  std::string_view bytes;
};

// 8-bit pixels, row by row with no gaps. One to four channels: grey, grey and alpha, RGB, RGBA.
struct Pixels {
  int width = 0;
  int height = 0;
  int channels = 1;
  std::span<const std::uint8_t> values;
};

// A file, which may end in "#page=3" or "#page=3-7", a folder, or a view of the caller's memory.
using Input = std::variant<std::filesystem::path, Encoded, Pixels>;

// A page's `file_index` is its input's index. The inputs must outlive the source.
PageSource pages_of(std::span<const Input> inputs);

}  // namespace recto
