#pragma once

#include <span>
#include <string>

namespace recto {

// Writes normalised tokens as a person would type them, with the same symbols and structure.
std::string tidy_latex(std::span<const std::string> tokens);

}  // namespace recto
