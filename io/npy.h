#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "recto/io/array.h"

namespace recto {

std::string encode_npy(const Array& array);
// A vector of int32.
std::string encode_npy(std::span<const std::int32_t> values);

}  // namespace recto
