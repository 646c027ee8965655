#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "recto/io/array.h"

namespace recto {

// Reads a C-order NumPy file of float32 or int32; integers become floats.
Array read_npy(const std::filesystem::path& path);

std::string encode_npy(const Array& array);
// A vector of int32.
std::string encode_npy(std::span<const std::int32_t> values);

}  // namespace recto
