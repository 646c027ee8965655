#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace recto {

// The symbols and the structure that `latex` typesets, in reading order. Spaces, grouping, the
// sizes of delimiters, upright or italic, the alignment of lines and equation numbers leave none,
// and synonyms leave the same.
std::vector<std::string> formula_symbols(std::string_view latex);

inline bool same_formula(std::string_view first, std::string_view second) {
  return formula_symbols(first) == formula_symbols(second);
}

}  // namespace recto
