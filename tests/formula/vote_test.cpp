#include "recto/models/formula/vote.h"

#include <cmath>

#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

enum Token { kA = 3, kB, kThinSpace, kLeq, kLeqslant };
constexpr int kLimit = 4;

const std::vector<std::string>& vocabulary() {
  static const auto tokens = words(R"(<start> <end> <unknown> a b \, \leq \leqslant)");
  return tokens;
}

// All of the doubt lies on the first token, and goes to `rival`.
Hypothesis formula(const std::vector<int>& tokens, float probability, int rival = kUnknownToken) {
  Hypothesis hypothesis{tokens, std::vector<float>(tokens.size() + 1), true,
                        std::vector<Rivals>(tokens.size() + 1)};
  hypothesis.log_probabilities[0] = std::log(probability);
  hypothesis.rivals[0][0] = {rival, std::log(1 - probability)};
  return hypothesis;
}

TEST_CASE("A sure reading settles the vote, and so do two that agree") {
  Vote sure(vocabulary());
  CHECK_FALSE(sure.is_settled());
  sure.add({formula({kA}, 0.9F)}, kLimit);
  CHECK(sure.is_settled());

  Vote unsure(vocabulary());
  unsure.add({formula({kA}, 0.4F)}, kLimit);
  CHECK_FALSE(unsure.is_settled());
  const int second = GENERATE(kA, kB);
  unsure.add({formula({second}, 0.9F)}, kLimit);
  CHECK(unsure.is_settled() == (second == kA));
}

TEST_CASE("The winner has the best mean probability, even if it led no reading") {
  Vote vote(vocabulary());
  vote.add({formula({kA, kA}, 0.4F), formula({kA, kB}, 0.3F)}, kLimit);
  CHECK(vote.winner().tokens == words("a a"));
  vote.add({formula({kB, kB}, 0.4F), formula({kA, kB}, 0.2F)}, kLimit);
  CHECK(vote.winner().tokens == words("a b"));
  CHECK(std::abs(vote.winner().certainty - 0.25) < 1e-5);
}

TEST_CASE("Spellings of one formula vote together") {
  Vote vote(vocabulary());
  vote.add({formula({kA}, 0.4F), formula({kLeq}, 0.31F), formula({kLeqslant}, 0.29F)}, kLimit);
  CHECK(vote.winner().tokens == words(R"(\leq)"));
}

TEST_CASE("Doubt about spaces and synonyms does not count, and other doubt does") {
  const auto [tokens, rival, certainty] = GENERATE(table<std::vector<int>, int, double>({
      {{kThinSpace, kA}, kA, 1},
      {{kThinSpace, kA}, kB, 0.6},
      {{kA}, kThinSpace, 1},
      {{kLeq}, kLeqslant, 1},
      {{kA}, kB, 0.6},
      {{kA}, kUnknownToken, 0.6},
  }));
  Vote vote(vocabulary());
  vote.add({formula(tokens, 0.6F, rival)}, kLimit);
  CHECK(std::abs(vote.winner().certainty - certainty) < 1e-5);
  CHECK(std::abs(vote.winner().certainties.front() - certainty) < 1e-5);
}

TEST_CASE("A loop wins only if nothing else was found, and is never certain") {
  const std::vector<int> loop(kLimit, kA);
  Vote vote(vocabulary());
  vote.add({formula(loop, 0.9F)}, kLimit);
  CHECK_FALSE(vote.is_settled());
  CHECK(vote.winner().tokens == words("a a a a"));
  CHECK(vote.winner().certainty == 0);
  vote.add({formula(loop, 0.9F), formula({kB}, 0.01F)}, kLimit);
  CHECK(vote.winner().tokens == words("b"));
}

}  // namespace
}  // namespace recto::test
