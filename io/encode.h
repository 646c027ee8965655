#pragma once

#include <string>
#include <string_view>

#include "recto/io/image.h"

// What it takes to put a picture or data into an HTML page.
namespace recto {

// `quality` is from 1 to 100. An alpha channel is dropped.
std::string encode_jpeg(const Image& image, int quality);

std::string encode_base64(std::string_view bytes);

// The same JSON, written so that nothing in it can end a <script> element.
std::string safe_in_script(std::string_view json);

}  // namespace recto
