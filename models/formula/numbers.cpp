#include "recto/models/formula/numbers.h"

#include "recto/models/formula/notation.h"

namespace recto {

std::string take_numbers(Reading& reading) {
  const std::vector<std::string>& tokens = reading.tokens;
  Reading rest{{}, {}, reading.certainty};
  std::string numbers;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != R"(\tag)") {
      rest.tokens.push_back(tokens[at]);
      rest.certainties.push_back(reading.certainties[at]);
      continue;
    }
    if (!numbers.empty()) numbers += ", ";
    for (int depth = 0; ++at < tokens.size();) {
      const Role role = role_of(tokens[at]);
      depth +=
          static_cast<int>(role == Role::kOpenBrace) - static_cast<int>(role == Role::kCloseBrace);
      if (role == Role::kSymbol || role == Role::kDelimiter) {
        numbers += tokens[at] == R"(\prime)" ? "'" : tokens[at];
      }
      if (depth == 0) break;
    }
  }
  reading = std::move(rest);
  return numbers;
}

}  // namespace recto
