#pragma once

#include <span>
#include <string>
#include <vector>

#include "recto/models/formula/notation.h"

namespace recto {

using TokenSpan = std::span<const std::string>;

// A symbol, a group, or a command with its arguments; and the scripts and primes that follow it.
// \left(, \begin{matrix}, & and their like are atoms of their own.
struct Atom {
  std::vector<std::string> nucleus;  // never empty
  std::vector<std::string> scripts{};

  const std::string& head() const { return nucleus.front(); }
  Role role() const { return role_of(head()); }
  // The first argument, without its braces.
  TokenSpan argument() const;
};

using Atoms = std::vector<Atom>;

// Scripts that have no base get an empty group as one.
Atoms atoms_of(TokenSpan tokens);
std::vector<std::string> tokens_of(const Atoms& atoms);

// How many tokens the first item takes: one, or all up to the matching closer.
std::size_t item_size(TokenSpan tokens, Role opener = Role::kOpenBrace,
                      Role closer = Role::kCloseBrace);

// Takes one token or a group from the front of `tokens`, and gives it without its braces.
TokenSpan take_argument(TokenSpan& tokens);

// The same for what stands in square brackets, if `tokens` start with one.
TokenSpan take_option(TokenSpan& tokens);

}  // namespace recto
