#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace recto {

static_assert(std::endian::native == std::endian::little, "our files are little-endian");

// The value at `offset`, which need not be aligned. Throws if it lies outside `bytes`.
template <class T>
T load(std::string_view bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) {
    throw std::runtime_error("the file ends after " + std::to_string(bytes.size()) + " bytes");
  }
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof(T));
  return value;
}

// Fills `values` from as many `Stored`s at `source`. The caller has checked the size.
template <class Stored, class Convert>
void load_floats(const char* source, std::span<float> values, Convert convert) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    Stored stored;
    std::memcpy(&stored, source + i * sizeof(Stored), sizeof(Stored));
    values[i] = static_cast<float>(convert(stored));
  }
}

template <class T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof(T));
}

template <class T>
void append_all(std::string& bytes, std::span<const T> values) {
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

}  // namespace recto
