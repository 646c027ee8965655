#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

// LaTeX as a queue of commands and single characters. The text must outlive it.
class Lexer {
 public:
  explicit Lexer(std::string_view latex);
  // A model's tokens, of which one may be several lexemes: \begin{array}.
  explicit Lexer(std::span<const std::string> tokens);

  // These pass over white space, as mathematics does. They give "" at the end.
  std::string_view peek(std::size_t ahead = 0) const;
  std::string_view take();
  // Takes the next lexeme if it is one of the space-separated `wanted`.
  bool take(std::string_view wanted);

  // For text, where any run of white space is " ".
  std::string_view peek_in_text() const;
  std::string_view take_in_text();

  // An argument that is a name or a length, without its braces and spaces.
  std::string take_name();

  // The place of the next lexeme among the model's tokens, or -1 if there are none.
  int token() const;

 private:
  struct Lexeme {
    std::string_view text;
    int token = -1;
  };

  void add(std::string_view latex, int token);
  std::size_t after_space(std::size_t at) const;

  std::vector<Lexeme> lexemes_;
  std::size_t next_ = 0;
};

}  // namespace recto
