#pragma once

#include <span>
#include <string>

namespace recto {

// Writes normalised tokens as a person would type them, with the same symbols and structure.
std::string tidy_latex(std::span<const std::string> tokens);

// A formula and its equation number, if it has one, as one line: x = 1 \tag{3.2}.
std::string with_tag(const std::string& latex, const std::string& number);

}  // namespace recto
