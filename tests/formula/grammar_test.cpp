#include "recto/models/formula/grammar.h"

#include <algorithm>
#include <random>

#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

const std::vector<std::string>& vocabulary() {
  static const auto tokens = words(
      R"(<start> <end> <unknown> { } ^ _ & \\ \hline \limits \substack x c | [ ] ( \, \sum \frac )"
      R"(\sqrt \hat \Big \cal \left( \right) \leftarrow \begin{array} \end{array} \begin{cases} )"
      R"(\end{cases})");
  return tokens;
}

std::vector<std::uint8_t> allowed_by(const Constraint& state, int tokens_left) {
  std::vector<std::uint8_t> allowed(vocabulary().size(), 1);
  state.restrict(allowed, tokens_left);
  return allowed;
}

bool accepts(const std::string& formula) {
  const Grammar grammar(vocabulary());
  auto state = grammar.start();
  for (const std::string& word : words(formula)) {
    const auto token = std::ranges::find(vocabulary(), word) - vocabulary().begin();
    if (allowed_by(*state, 1000).at(token) == 0) return false;
    state = state->after(static_cast<int>(token));
  }
  return allowed_by(*state, 1000)[kEndToken] == 1;
}

TEST_CASE("The grammar accepts well-formed formulas") {
  const std::string formula = GENERATE(
      R"(x _ { c } ^ { x ^ { c } })", R"(\frac { x } { \hat { \cal x } })", R"(\frac x c)",
      R"(\sqrt [ x ] { [ x ] })", R"(\left( x \leftarrow c \right) ^ { x })", R"(\Big [ x)",
      R"(\sum \limits _ { \substack { x \\ c } })", R"({ } ^ { x } x ^ { c })",
      R"(\begin{array} { c | c } { x } & { c } \\ \hline { x } \\ \end{array})");
  INFO(formula);
  CHECK(accepts(formula));
}

TEST_CASE("The grammar refuses what TeX would") {
  const std::string formula =
      GENERATE("{ x", "x }", R"(x ^ { c } \cal ^ { c })", "x ^", "x ^ { c } ^ { c }",
               "x _ { c } ^ { c } _ { c }", R"(\frac { x })", R"(\left( x)", R"(x \right))",
               R"(\left( { x \right) })", "x & c", R"(x \\ c)", R"(\Big x)", R"(x \limits)",
               R"(\sqrt [ x { c })", "<unknown>", R"(\begin{array} { } x \end{array})",
               R"(\begin{array} { c } x & x \end{array})", R"(\begin{array} { x } x \end{array})",
               R"(\begin{array} { c } x \hline \end{array})", R"(\begin{cases} x \end{array})",
               R"(\begin{cases} x & x & x \end{cases})", R"(\begin{cases} { x & x } \end{cases})");
  INFO(formula);
  CHECK_FALSE(accepts(formula));
}

TEST_CASE("The grammar ends a run of spaces") {
  CHECK(accepts(R"(x \, \, \, \, \, \, \, \, x \, x)"));
  CHECK_FALSE(accepts(R"(x \, \, \, \, \, \, \, \, \, x)"));
}

TEST_CASE("Whatever is chosen, a formula can be closed within the token limit") {
  const Grammar grammar(vocabulary());
  std::mt19937 random(1);
  for (int run = 0; run < 400; ++run) {
    auto state = grammar.start();
    std::vector<std::uint8_t> allowed;
    for (int left = 1 + run % 40;; --left) {
      allowed = allowed_by(*state, left);
      std::vector<int> choices;
      for (int token = kUnknownToken; token < std::ssize(allowed); ++token) {
        if (allowed[token] == 1) choices.push_back(token);
      }
      if (choices.empty()) break;
      REQUIRE(left > 1);
      state = state->after(choices[random() % choices.size()]);
    }
    REQUIRE(allowed[kEndToken] == 1);
  }
}

}  // namespace
}  // namespace recto::test
