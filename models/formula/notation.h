#pragma once

#include <string_view>

namespace recto {

// What a token does to the structure of a formula.
enum class Role {
  kSymbol,
  kSpace,
  kSwitch,         // \cal, \displaystyle: for the rest of the group
  kLargeOperator,  // may take \limits
  kDelimiter,      // may follow a size
  kSize,           // \Bigl
  kOpenBrace,
  kCloseBrace,
  kSubscript,
  kSuperscript,
  kLimits,
  kOneArgument,
  kOptionAndArgument,  // \sqrt
  kTwoArguments,
  kSubstack,
  kLeft,  // with its delimiter: \left(
  kRight,
  kBegin,  // with its name: \begin{array}
  kEnd,
  kNextCell,
  kNextRow,
  kRule,
  kReserved,  // never part of a formula
};

Role role_of(std::string_view token);

inline bool is_script(Role role) {
  return role == Role::kSubscript || role == Role::kSuperscript;
}

// The functions that LaTeX has commands for, such as \sin.
inline constexpr std::string_view kFunctions =
    "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh tan "
    "tanh";
inline constexpr std::string_view kFunctionsWithLimits =
    "det gcd inf lim liminf limsup max min Pr sup";

// These know ASCII alone, in any locale.
inline bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
inline bool is_letter(std::string_view token) {
  return token.size() == 1 && is_letter(token[0]);
}
inline bool is_digit(std::string_view token) {
  return token.size() == 1 && token[0] >= '0' && token[0] <= '9';
}

// Whether `word` is one of the space-separated words in `list`.
bool is_among(std::string_view word, std::string_view list);

// "array" for \begin{array} and for \end{array}.
std::string_view environment_name(std::string_view token);

// Whether the environment starts with a list of its columns, such as {l|c}.
bool lists_columns(std::string_view environment);

}  // namespace recto
