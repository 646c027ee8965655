#pragma once

#include <map>
#include <optional>
#include <string_view>

namespace recto {

// What a command without arguments, or a character, prints.
struct Symbol {
  enum class Kind {
    kUnknown,
    kItalic,
    kUpright,
    kDigit,
    kBinary,
    kRelation,
    kOpening,
    kClosing,
    kBar,  // | and /, which have no space around them
    kPunctuation,
    kIntegral,
    kLargeOperator,  // takes its scripts above and below
  };

  Kind kind = Kind::kUnknown;
  std::string_view text;
};

inline bool is_operand(Symbol::Kind kind) {
  using enum Symbol::Kind;
  return kind == kUnknown || kind == kItalic || kind == kUpright || kind == kDigit;
}

inline bool ends_operand(Symbol::Kind kind) {
  return is_operand(kind) || kind == Symbol::Kind::kClosing || kind == Symbol::Kind::kBar;
}

// Covers the common symbols of LaTeX, amsmath and amssymb. `text` may view `token`.
Symbol symbol_of(std::string_view token);

// All that symbol_of() knows, but letters and digits.
const std::map<std::string_view, Symbol>& symbols_by_spelling();

// In eighteenths of an em. Empty unless `token` is a space.
std::optional<int> space_width(std::string_view token);

}  // namespace recto
