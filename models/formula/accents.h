#pragma once

#include <optional>
#include <string_view>

namespace recto {

// A mark on a letter of a word.
struct Accent {
  std::string_view math_command;  // empty if only text can have it
  std::string_view text_command;
  std::string_view mark;
  // Pairs of a letter and the same with the mark, for those that both LaTeX and KaTeX can read.
  std::string_view letters;

  // "ü" for "u". Empty if there is no such character.
  std::string_view on(std::string_view letter) const;
};

// By either of its commands. Null if there is none.
const Accent* find_accent(std::string_view command);

struct AccentedLetter {
  std::string_view letter;
  const Accent* accent = nullptr;
};

// The inverse of Accent::on().
std::optional<AccentedLetter> split_accent(std::string_view character);

}  // namespace recto
