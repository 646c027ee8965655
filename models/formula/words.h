#pragma once

#include <string_view>

#include "recto/models/formula/atoms.h"

namespace recto {

inline constexpr std::string_view kAngstrom = R"(\text{\AA})";

// Whether a run of letters reads as a word: not as a unit, a function, a differential, an acronym
// or a chemical formula.
bool is_word(std::string_view letters);

// Upright words become one token each, such as "\text{net income}". The spaces at the ends of a
// \mathrm move out of it, where tidy_spaces() sees them.
Atoms words_as_text(const Atoms& atoms);

// Whether words_as_text() made this atom of words.
bool is_text(const Atom& atom);

}  // namespace recto
