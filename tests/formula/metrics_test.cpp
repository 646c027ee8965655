#include "recto/models/formula/metrics.h"

#include <cmath>

#include "support/test.h"
#include "words.h"

namespace recto::test {
namespace {

FormulaScores score(const std::string& expected, const std::string& predicted) {
  return score_formulas(std::vector<FormulaOutcome>{{words(expected), words(predicted)}});
}

TEST_CASE("BLEU-4 is the mean precision of 1- to 4-grams, less a penalty for brevity") {
  CHECK(score("a b c d e", "a b c d e").bleu == Approx(100));
  CHECK(score("a b c d e", "a b c d x").bleu ==
        Approx(100 * std::pow(4.0 / 5 * 3.0 / 4 * 2.0 / 3 * 1.0 / 2, 0.25)));
  CHECK(score("a b c d e", "a b c d").bleu == Approx(100 * std::exp(1 - 5.0 / 4)));
  CHECK(score("a b c d e", "").bleu == 0);
}

TEST_CASE("A repeated token matches only as often as the label has it") {
  CHECK(score("a a a a b", "a a a a a").bleu == Approx(score("a b c d e", "a b c d x").bleu));
}

TEST_CASE("Edit similarity and exact match are means over formulas") {
  const std::vector<FormulaOutcome> outcomes{{words("a b c d"), words("b c x d")},
                                             {words("x"), words("x")}};
  const FormulaScores scores = score_formulas(outcomes);
  CHECK(scores.edit_similarity == Approx(0.75));
  CHECK(scores.exact_match == Approx(0.5));
}

TEST_CASE("Scores by length go by the label's length") {
  const std::vector<std::string> long_label(101, "x");
  const std::vector<FormulaOutcome> outcomes{{long_label, {"x"}}, {{"x"}, {"x"}}};
  const auto ranges = score_by_length(outcomes);
  REQUIRE(ranges.size() == 2);
  CHECK(ranges[0].scores.exact_match == 1);
  CHECK(ranges[1].shortest == 101);
  CHECK(ranges[1].scores.exact_match == 0);
}

TEST_CASE("Tokenised labels stand as they are, and typed ones meet the typed result") {
  const std::vector<FormulaResult> results{{R"(\sin x^2)", words("x ^ { 2 }"), 1}};
  const auto pair = [&](const std::string& label) {
    return pair_with_labels(std::vector{label}, results).front();
  };
  CHECK(pair(R"(\left( x ^ { -- } 0.5)").expected == words(R"(\left( x ^ { -- } 0.5)"));
  CHECK(pair("x ^ { 2 }").predicted == results[0].tokens);
  CHECK(pair(R"(\sin x^2)").expected == words("s i n x above 2 end"));
  CHECK(pair(R"(\sin x^2)").predicted == words("s i n x above 2 end"));
  CHECK(pair(R"(\sin x)").predicted == words("s i n x above 2 end"));
}

TEST_CASE("Spelling is no error where labels are ordinary LaTeX") {
  const std::vector<std::string> labels{R"(\[ x^{a}_{b} \le \dfrac12 \tag{3} \])", "y_1 + z"};
  const std::vector<FormulaResult> results{{R"(x_b^a \leq \frac{1}{2})", {}, 1},
                                           {"y^1 + z", {}, 1}};
  const std::vector<FormulaOutcome> outcomes = pair_with_labels(labels, results);
  CHECK(score_formulas(outcomes).same == 0.5);
  const FormulaScores first = score_formulas(std::span(outcomes).first(1));
  CHECK(first.bleu == Approx(100));
  CHECK(first.edit_similarity == 1);
  CHECK(first.exact_match == 1);
}

TEST_CASE("A tokenised label may be the same formula without being an exact match") {
  const std::vector<std::string> labels{"x ^ { a } _ { b }"};
  const std::vector<FormulaResult> results{{"x_b^a", words("x _ { b } ^ { a }"), 1}};
  const FormulaScores scores = score_formulas(pair_with_labels(labels, results));
  CHECK(scores.same == 1);
  CHECK(scores.exact_match == 0);
}

}  // namespace
}  // namespace recto::test
