#include "recto/nn/beam_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include "recto/bench/random.h"
#include "support/test.h"

namespace recto {
namespace {

using Tokens = std::vector<int>;
using Model = std::function<std::vector<float>(const Tokens& prefix)>;  // gives log-probabilities

constexpr int kVocabulary = 4;

// Every prefix has a distribution of its own, so a state that is mixed up changes the scores.
Model random_model(int seed) {
  return [seed](const Tokens& prefix) {
    bench::Random random(bench::checksum(std::as_bytes(std::span(prefix))) + seed);
    std::vector<float> logits = random.values(kVocabulary, 3);
    float sum = 0;
    for (const float logit : logits) sum += std::exp(logit);
    for (float& logit : logits) logit -= std::log(sum);
    return logits;
  };
}

// Token 2 opens a bracket and token 3 closes one.
class Brackets : public Constraint {
 public:
  explicit Brackets(int open = 0) : open_(open) {}

  void restrict(std::span<std::uint8_t> allowed, int tokens_left) const override {
    allowed[0] = open_ + 1 < tokens_left;
    allowed[kEndToken] = open_ == 0;
    allowed[2] = open_ + 2 < tokens_left;
    allowed[3] = open_ > 0;
  }
  std::unique_ptr<Constraint> after(int token) const override {
    return std::make_unique<Brackets>(open_ + (token == 2) - (token == 3));
  }

 private:
  int open_;
};

bool is_balanced(const Tokens& tokens) {
  int open = 0;
  for (const int token : tokens) {
    if ((open += (token == 2) - (token == 3)) < 0) return false;
  }
  return open == 0;
}

std::vector<float> scores_of(const Model& model, Tokens tokens) {
  tokens.push_back(kEndToken);
  std::vector<float> scores;
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    scores.push_back(model({tokens.begin(), token})[*token]);
  }
  return scores;
}

Tokens search_exhaustively(const Model& model, std::size_t max_tokens, bool balanced_only) {
  std::vector<Tokens> all{{}};
  for (std::size_t i = 0; all[i].size() + 1 < max_tokens; ++i) {
    for (const int token : {0, 2, 3}) {
      all.push_back(all[i]);
      all.back().push_back(token);
    }
  }
  if (balanced_only) std::erase_if(all, std::not_fn(is_balanced));
  return *std::ranges::max_element(all, {}, [&](const Tokens& tokens) {
    const std::vector<float> scores = scores_of(model, tokens);
    return std::accumulate(scores.begin(), scores.end(), 0.0) / scores.size();
  });
}

std::vector<Hypothesis> run_beam(const Model& model, BeamOptions options,
                                 const Constraint* constraint = nullptr) {
  BeamSearch search(options, constraint);
  for (std::vector<Tokens> prefixes{{}}; !search.is_done();) {
    std::vector<std::uint8_t> allowed(prefixes.size() * kVocabulary, 1);
    search.restrict(allowed);
    std::vector<Choice> choices;
    for (std::size_t i = 0; i < prefixes.size(); ++i) {
      const std::vector<float> scores = model(prefixes[i]);
      std::vector<Choice> all;
      for (int token = 0; token < kVocabulary; ++token) {
        if (allowed[i * kVocabulary + token] != 0) all.push_back({token, scores[token]});
      }
      std::ranges::stable_sort(all, std::greater(), &Choice::log_probability);
      all.resize(search.choices_needed());
      choices.insert(choices.end(), all.begin(), all.end());
    }
    search.advance(choices);
    std::vector<Tokens> next;
    for (const BeamEntry& entry : search.beam()) {
      next.emplace_back(prefixes.at(entry.parent)).push_back(entry.token);
    }
    prefixes = next;
  }
  return std::move(search).hypotheses();
}

TEST_CASE("a beam wide enough for every sequence finds what exhaustive search finds") {
  const Brackets brackets;
  int greedy_misses = 0;
  for (int seed = 0; seed < 25; ++seed) {
    const Model model = random_model(seed);
    const Tokens best = search_exhaustively(model, 4, false);
    CHECK(run_beam(model, {kBeamWidthLimit, 4}).front().tokens == best);
    CHECK(run_beam(model, {kBeamWidthLimit, 6}, &brackets).front().tokens ==
          search_exhaustively(model, 6, true));
    greedy_misses += run_beam(model, {1, 4}).front().tokens != best;
  }
  CHECK(greedy_misses > 5);  // or the models would be too easy to tell the searches apart
}

TEST_CASE("a beam of one is greedy decoding") {
  for (int seed = 0; seed < 25; ++seed) {
    const Model model = random_model(seed);
    Tokens greedy;
    while (greedy.size() < 9) {
      const std::vector<float> scores = model(greedy);
      const auto token = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
      if (token == kEndToken) break;
      greedy.push_back(token);
    }
    const std::vector<Hypothesis> found = run_beam(model, {1, 9});
    REQUIRE(found.size() == 1);
    CHECK(found[0].tokens == greedy);
    CHECK(found[0].ended == (greedy.size() < 9));
  }
}

TEST_CASE("a narrow beam keeps each hypothesis's own state, scores and constraint") {
  const Brackets brackets;
  for (int seed = 0; seed < 25; ++seed) {
    const Model model = random_model(seed);
    const std::vector<Hypothesis> found = run_beam(model, {3, 12}, &brackets);
    CHECK(found.size() <= 3);
    CHECK(std::ranges::is_sorted(found, std::greater(), &Hypothesis::score));
    for (const Hypothesis& hypothesis : found) {
      CHECK(hypothesis.ended);
      CHECK(is_balanced(hypothesis.tokens));
      CHECK(hypothesis.log_probabilities == scores_of(model, hypothesis.tokens));
    }
  }
}

TEST_CASE("a loop stops at the limit, and loses to a hypothesis that ended") {
  const Model looping = [](const Tokens& /*prefix*/) {
    return std::vector{-9.F, -5.F, -.01F, -9.F};
  };
  const std::vector<Hypothesis> found = run_beam(looping, {2, 20});
  REQUIRE(found.size() == 2);
  CHECK(found[0].ended);
  CHECK_FALSE(found[1].ended);
  CHECK(found[1].tokens == Tokens(20, 2));
}

TEST_CASE("the search stops once no live hypothesis can win") {
  int steps = 0;
  const Model model([&](const Tokens& prefix) {
    ++steps;
    return std::vector{-30.F, prefix.empty() ? -.001F : -40.F, -8.F, -30.F};
  });
  CHECK(run_beam(model, {2, 500}).front().tokens.empty());
  CHECK(steps == 1);
}

TEST_CASE("a constraint that allows nothing leaves a hypothesis that did not end") {
  struct Nothing : Brackets {
    void restrict(std::span<std::uint8_t> allowed, int /*tokens_left*/) const override {
      std::ranges::fill(allowed, 0);
    }
  } nothing;
  const std::vector<Hypothesis> found = run_beam(random_model(0), {}, &nothing);
  REQUIRE(found.size() == 1);
  CHECK_FALSE(found[0].ended);
}

TEST_CASE("beam search refuses senseless settings and scores") {
  CHECK_THROWS_WITH(run_beam(random_model(0), {0, 5}), test::mentions("width"));
  CHECK_THROWS_WITH(run_beam(random_model(0), {5, 0}), test::mentions("tokens"));
  const Model broken = [](const Tokens& /*prefix*/) { return std::vector(kVocabulary, NAN); };
  CHECK_THROWS_WITH(run_beam(broken, {}), test::mentions("not numbers"));
}

}  // namespace
}  // namespace recto
