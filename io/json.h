#pragma once

#include <climits>
#include <cstdint>
#include <stdexcept>
#include <string_view>

#include <nlohmann/json.hpp>

#include "recto/io/array.h"

// JSON from files that nobody vouches for. Slow to compile: include it from sources only.
namespace recto {

// Refuses deep nesting, which would overflow the stack when the value is copied or printed.
inline nlohmann::json parse_json(std::string_view text) {
  return nlohmann::json::parse(text, [](int depth, auto, auto&) {
    if (depth > 64) throw std::runtime_error("JSON is nested too deeply");
    return true;
  });
}

// get<T>() alone would wrap a negative or fractional number without a word.
inline std::uint64_t whole_number(const nlohmann::json& value, std::uint64_t most = INT64_MAX) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > most) {
    throw std::runtime_error(value.dump() + " is no valid size or offset");
  }
  return value.get<std::uint64_t>();
}

inline Extents parse_shape(const nlohmann::json& list) {
  Extents shape;
  shape.reserve(list.size());
  for (const auto& extent : list) shape.push_back(static_cast<int>(whole_number(extent, INT_MAX)));
  return shape;
}

}  // namespace recto
