#include "recto/models/formula/lexer.h"

#include <algorithm>

#include "recto/io/utf8.h"
#include "recto/models/formula/notation.h"

namespace recto {
namespace {

bool is_white(char c) {
  return static_cast<unsigned char>(c) <= ' ';
}

std::size_t lexeme_size(std::string_view latex) {
  if (latex[0] != '\\' || latex.size() == 1) return std::max<std::size_t>(character_size(latex), 1);
  if (!is_letter(latex[1])) return 1 + std::max<std::size_t>(character_size(latex.substr(1)), 1);
  std::size_t size = 2;
  while (size < latex.size() && is_letter(latex[size])) ++size;
  return size;
}

}  // namespace

Lexer::Lexer(std::string_view latex) {
  add(latex, -1);
}

Lexer::Lexer(std::span<const std::string> tokens) {
  for (int i = 0; i < std::ssize(tokens); ++i) add(tokens[i], i);
}

void Lexer::add(std::string_view latex, int token) {
  bool skips_space = false;
  while (!latex.empty()) {
    const std::string_view text = latex.substr(0, lexeme_size(latex));
    latex.remove_prefix(text.size());
    if (!is_white(text[0])) {
      // A backslash and a space are the backslash alone, as in IM2LATEX.
      lexemes_.push_back({is_white(text.back()) ? text.substr(0, 1) : text, token});
      skips_space = text.size() > 1 && is_letter(text.back());
    } else if (!skips_space) {
      lexemes_.push_back({" ", token});
      skips_space = true;
    }
  }
}

std::size_t Lexer::after_space(std::size_t at) const {
  while (at < lexemes_.size() && lexemes_[at].text == " ") ++at;
  return at;
}

std::string_view Lexer::peek(std::size_t ahead) const {
  std::size_t at = after_space(next_);
  for (; ahead > 0; --ahead) at = after_space(at + 1);
  return at < lexemes_.size() ? lexemes_[at].text : "";
}

std::string_view Lexer::take() {
  next_ = after_space(next_);
  return take_in_text();
}

bool Lexer::take(std::string_view wanted) {
  return is_among(peek(), wanted) && !take().empty();
}

std::string_view Lexer::peek_in_text() const {
  return next_ < lexemes_.size() ? lexemes_[next_].text : "";
}

std::string_view Lexer::take_in_text() {
  return next_ < lexemes_.size() ? lexemes_[next_++].text : "";
}

std::string Lexer::take_name() {
  if (!take("{")) return std::string(take());
  std::string name;
  for (int depth = 1; !peek().empty();) {
    const std::string_view text = take();
    depth += static_cast<int>(text == "{") - static_cast<int>(text == "}");
    if (depth == 0) break;
    name += text;
  }
  return name;
}

int Lexer::token() const {
  const std::size_t at = after_space(next_);
  return at < lexemes_.size() ? lexemes_[at].token : -1;
}

}  // namespace recto
