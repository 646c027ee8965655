#include "recto/models/formula/vote.h"

#include <algorithm>
#include <limits>
#include <span>

#include "recto/tensor/math.h"

namespace recto {
namespace {

constexpr float kSureProbability = 0.5F;
constexpr float kImpossible = std::numeric_limits<float>::lowest();

float log_of_mean(const std::vector<float>& logs) {
  const float most = std::ranges::max(logs);
  float sum = 0;
  for (const float log : logs) sum += math::exp(log - most);
  return most + math::log(sum / static_cast<float>(logs.size()));
}

Hypothesis without_spaces(const Hypothesis& hypothesis, const Grammar& grammar) {
  Hypothesis bare;
  for (std::size_t i = 0; i < hypothesis.tokens.size(); ++i) {
    if (grammar.kind_of(hypothesis.tokens[i]).role == Role::kSpace) continue;
    bare.tokens.push_back(hypothesis.tokens[i]);
    bare.log_probabilities.push_back(hypothesis.log_probabilities[i]);
  }
  if (hypothesis.ended) bare.log_probabilities.push_back(hypothesis.log_probabilities.back());
  return bare;
}

}  // namespace

void Vote::add(std::vector<Hypothesis> found, int limit) {
  const auto cut =
      std::stable_partition(found.begin(), found.end(), [&](const Hypothesis& hypothesis) {
        return hypothesis.ended && std::ssize(hypothesis.tokens) < limit;
      });
  const std::ptrdiff_t whole = cut - found.begin();
  readings_.push_back({std::move(found), whole});
}

bool Vote::is_settled() const {
  if (readings_.empty() || readings_.back().whole == 0) return false;
  const Hypothesis& latest = readings_.back().hypotheses.front();
  if (readings_.size() == 1)
    return math::exp(static_cast<float>(latest.total())) >= kSureProbability;
  return latest.tokens == readings_.front().hypotheses.front().tokens;
}

float Vote::log_probability(const std::vector<int>& tokens) const {
  std::vector<float> logs;
  for (const auto& [hypotheses, whole] : readings_) {
    const auto same = std::ranges::find(hypotheses, tokens, &Hypothesis::tokens);
    logs.push_back(same == hypotheses.end() ? kImpossible : static_cast<float>(same->total()));
  }
  return log_of_mean(logs);
}

const Hypothesis& Vote::winner() const {
  const Hypothesis* best = &readings_.front().hypotheses.front();
  float best_score = kImpossible;
  for (const auto& [hypotheses, whole] : readings_) {
    for (const Hypothesis& hypothesis : std::span(hypotheses).first(whole)) {
      const float score = log_probability(hypothesis.tokens) /
                          static_cast<float>(hypothesis.log_probabilities.size());
      if (score <= best_score) continue;
      best = &hypothesis;
      best_score = score;
    }
  }
  return *best;
}

float Vote::log_probability_without_spaces(const Hypothesis& formula,
                                           const Grammar& grammar) const {
  const std::vector<int> wanted = without_spaces(formula, grammar).tokens;
  std::vector<float> logs;
  for (const Reading& reading : readings_) {
    float& most = logs.emplace_back(kImpossible);
    for (const Hypothesis& hypothesis : reading.hypotheses) {
      const Hypothesis bare = without_spaces(hypothesis, grammar);
      if (bare.tokens == wanted) most = std::max(most, static_cast<float>(bare.total()));
    }
  }
  return log_of_mean(logs);
}

}  // namespace recto
