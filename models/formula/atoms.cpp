#include "recto/models/formula/atoms.h"

#include <algorithm>

namespace recto {
namespace {

bool starts_scripts(const std::string& token) {
  const Role role = role_of(token);
  return is_script(role) || role == Role::kLimits || token == "'";
}

// A space may be dropped, a switch is no base, and \colon ends in a space.
bool takes_scripts(const Atom& atom) {
  return atom.role() != Role::kSpace && atom.role() != Role::kSwitch && atom.head() != R"(\colon)";
}

int argument_count(const std::string& token) {
  switch (role_of(token)) {
    case Role::kTwoArguments:
      return 2;
    case Role::kOneArgument:
    case Role::kOptionAndArgument:
    case Role::kSubstack:
    case Role::kSize:
    case Role::kSubscript:
    case Role::kSuperscript:
      return 1;
    case Role::kBegin:
      return lists_columns(environment_name(token)) ? 1 : 0;
    default:
      return 0;
  }
}

void move_with_arguments(TokenSpan& tokens, std::vector<std::string>& target) {
  const TokenSpan start = tokens;
  take_argument(tokens);
  if (role_of(start.front()) == Role::kOptionAndArgument) take_option(tokens);
  for (int i = argument_count(start.front()); i > 0; --i) take_argument(tokens);
  target.insert(target.end(), start.begin(), start.end() - std::ssize(tokens));
}

}  // namespace

TokenSpan Atom::argument() const {
  TokenSpan rest = TokenSpan(nucleus).subspan(1);
  return take_argument(rest);
}

Atoms atoms_of(TokenSpan tokens) {
  Atoms atoms;
  while (!tokens.empty()) {
    if (!starts_scripts(tokens.front())) {
      move_with_arguments(tokens, atoms.emplace_back().nucleus);
      continue;
    }
    if (atoms.empty() || !takes_scripts(atoms.back())) atoms.push_back({{"{", "}"}});
    move_with_arguments(tokens, atoms.back().scripts);
  }
  return atoms;
}

std::vector<std::string> tokens_of(const Atoms& atoms) {
  std::vector<std::string> tokens;
  for (const auto& [nucleus, scripts] : atoms) {
    tokens.insert(tokens.end(), nucleus.begin(), nucleus.end());
    tokens.insert(tokens.end(), scripts.begin(), scripts.end());
  }
  return tokens;
}

std::size_t item_size(TokenSpan tokens, Role opener, Role closer) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Role role = role_of(tokens[i]);
    depth += static_cast<int>(role == opener) - static_cast<int>(role == closer);
    if (depth <= 0) return i + 1;
  }
  return std::min<std::size_t>(1, tokens.size());
}

TokenSpan take_argument(TokenSpan& tokens) {
  const TokenSpan argument = tokens.first(item_size(tokens));
  tokens = tokens.subspan(argument.size());
  return argument.size() > 1 ? argument.subspan(1, argument.size() - 2) : argument;
}

TokenSpan take_option(TokenSpan& tokens) {
  if (tokens.empty() || tokens.front() != "[") return {};
  tokens = tokens.subspan(1);
  const TokenSpan start = tokens;
  while (!tokens.empty() && tokens.front() != "]") take_argument(tokens);
  const TokenSpan option = start.first(start.size() - tokens.size());
  take_argument(tokens);
  return option;
}

}  // namespace recto
