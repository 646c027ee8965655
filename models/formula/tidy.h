#pragma once

#include <span>
#include <string>

namespace recto {

// Writes normalised tokens as a person would type them, so that they typeset the same.
std::string tidy_latex(std::span<const std::string> tokens);

}  // namespace recto
