#include "recto/models/formula/vote.h"

#include <cmath>

#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

enum Token { kA = 3, kB, kThinSpace };
constexpr int kLimit = 4;

// All of the doubt lies on the first token.
Hypothesis formula(const std::vector<int>& tokens, float probability) {
  Hypothesis hypothesis{tokens, std::vector<float>(tokens.size() + 1), true};
  hypothesis.log_probabilities[0] = std::log(probability);
  return hypothesis;
}

float probability_without_spaces(const Vote& vote) {
  const Grammar grammar(words(R"(<start> <end> <unknown> a b \,)"));
  return std::exp(vote.log_probability_without_spaces(vote.winner(), grammar));
}

TEST_CASE("A sure reading settles the vote, and so do two that agree") {
  Vote sure;
  CHECK_FALSE(sure.is_settled());
  sure.add({formula({kA}, 0.6F)}, kLimit);
  CHECK(sure.is_settled());

  Vote unsure;
  unsure.add({formula({kA}, 0.4F)}, kLimit);
  CHECK_FALSE(unsure.is_settled());
  const int second = GENERATE(kA, kB);
  unsure.add({formula({second}, 0.9F)}, kLimit);
  CHECK(unsure.is_settled() == (second == kA));
}

TEST_CASE("The winner has the best mean probability, even if it led no reading") {
  Vote vote;
  vote.add({formula({kA, kA}, 0.4F), formula({kA, kB}, 0.3F)}, kLimit);
  CHECK(vote.winner().tokens == std::vector<int>{kA, kA});
  vote.add({formula({kB, kB}, 0.4F), formula({kA, kB}, 0.2F)}, kLimit);
  CHECK(vote.winner().tokens == std::vector<int>{kA, kB});
  CHECK(std::abs(probability_without_spaces(vote) - 0.25) < 1e-5);
}

TEST_CASE("Doubt about spaces does not count") {
  Vote vote;
  vote.add({formula({kThinSpace, kA}, 0.3F)}, kLimit);
  vote.add({formula({kA}, 0.5F)}, kLimit);
  CHECK(std::abs(probability_without_spaces(vote) - 0.75) < 1e-5);
}

TEST_CASE("A loop wins only if nothing else was found") {
  const std::vector<int> loop(kLimit, kA);
  Vote vote;
  vote.add({formula(loop, 0.9F)}, kLimit);
  CHECK_FALSE(vote.is_settled());
  CHECK(vote.winner().tokens == loop);
  vote.add({formula(loop, 0.9F), formula({kB}, 0.01F)}, kLimit);
  CHECK(vote.winner().tokens == std::vector<int>{kB});
}

}  // namespace
}  // namespace recto::test
