#pragma once

#include <filesystem>
#include <string_view>

#include "recto/io/array.h"

namespace recto {

// The F16, BF16, F32 and F64 tensors of a safetensors file, as floats. Tensors of other types,
// such as batch norm's counters, are left out.
NamedArrays read_safetensors(const std::filesystem::path& path);
NamedArrays parse_safetensors(std::string_view bytes);

}  // namespace recto
