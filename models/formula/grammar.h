#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "recto/models/formula/notation.h"
#include "recto/nn/beam_search.h"

namespace recto {

// Lets beam search write only well-formed LaTeX: braces, \left and \right and environments
// balance, commands get their arguments, no script is doubled and no row has too many cells. Near
// the token limit it allows only what can still be closed in time.
class Grammar {
 public:
  // Tokens of one kind are allowed in the same places.
  struct Kind {
    Role role = Role::kSymbol;
    // An environment's name, or "[", "]", "|" or "c" for what arrays and roots treat specially.
    std::string detail;
    std::vector<int> tokens;
  };

  explicit Grammar(std::span<const std::string> vocabulary);

  // The constraint on an empty formula. The grammar must outlive it.
  std::unique_ptr<Constraint> start() const;

  const std::vector<Kind>& kinds() const { return kinds_; }
  const Kind& kind_of(int token) const { return kinds_[kind_numbers_[token]]; }

 private:
  std::vector<Kind> kinds_;
  std::vector<std::size_t> kind_numbers_;
};

}  // namespace recto
