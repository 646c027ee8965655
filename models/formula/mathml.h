#pragma once

#include <span>
#include <string>
#include <string_view>

namespace recto {

// A displayed formula as Presentation MathML, on one line and with its xmlns. It is well-formed XML
// whatever the text holds. See parse_latex() for what is understood.
std::string mathml(std::string_view latex);

// The same of a model's tokens, where an element's `data-token` is the index of the token that
// wrote it. Pages use that to mark symbols, or to hide those that are still to come.
std::string mathml_by_token(std::span<const std::string> tokens);

}  // namespace recto
