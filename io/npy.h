#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "recto/io/array.h"

namespace recto {

// Reads a C-order NumPy file of float32 or int32; integers become floats.
Array read_npy(const std::filesystem::path& path);

void write_npy(const std::filesystem::path& path, const Array& array);
// Writes a vector of int32.
void write_npy(const std::filesystem::path& path, std::span<const std::int32_t> values);

}  // namespace recto
