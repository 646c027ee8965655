#include "recto/models/formula/vote.h"

#include <algorithm>
#include <limits>
#include <numeric>

#include "recto/models/formula/certainty.h"
#include "recto/models/formula/compare.h"
#include "recto/tensor/math.h"

namespace recto {
namespace {

// No other spelling can outweigh one that is this likely.
constexpr float kMajority = 0.5F;
constexpr float kSureCertainty = 0.8F;

float log_of_sum(const std::vector<float>& logs) {
  const float most = std::ranges::max(logs);
  float sum = 0;
  for (const float log : logs) sum += math::exp(log - most);
  return most + math::log(sum);
}

}  // namespace

void Vote::add(std::vector<Hypothesis> found, int limit) {
  if (searches_ == 0) first_ = found.front();
  const int search = searches_++;
  std::erase_if(found, [&](const Hypothesis& hypothesis) {
    return !hypothesis.ended || std::ssize(hypothesis.tokens) >= limit;
  });
  is_settled_ = false;
  if (found.empty()) return;
  if (search == 0 && math::exp(static_cast<float>(found.front().total())) >= kMajority &&
      reading_of(found.front()).certainty >= kSureCertainty) {
    whole_.push_back({std::move(found.front()), search, {}});
    is_settled_ = true;
    return;
  }
  const std::size_t best = whole_.size();
  for (Hypothesis& hypothesis : found) {
    std::string latex;
    for (const int token : hypothesis.tokens) latex += vocabulary_[token] + " ";
    whole_.push_back({std::move(hypothesis), search, formula_symbols(latex)});
  }
  is_settled_ = best > 0 && whole_[best].hypothesis.tokens == whole_.front().hypothesis.tokens;
}

Reading Vote::reading_of(const Hypothesis& hypothesis) const {
  Reading reading{{}, token_certainties(hypothesis, vocabulary_), 0, {hypothesis}};
  for (const int token : hypothesis.tokens) reading.tokens.push_back(vocabulary_[token]);
  reading.certainty = std::accumulate(reading.certainties.begin(), reading.certainties.end(), 1.0F,
                                      std::multiplies());
  reading.certainties.resize(reading.tokens.size());
  return reading;
}

Reading Vote::winner() const {
  if (whole_.empty()) {
    Reading cut_short = reading_of(first_);
    cut_short.certainty = 0;
    return cut_short;
  }
  const auto score = [&](const Entry& entry, auto is_same) {
    std::vector<float> logs;
    for (const Entry& other : whole_) {
      if (is_same(other)) logs.push_back(static_cast<float>(other.hypothesis.total()));
    }
    return (log_of_sum(logs) - math::log(static_cast<float>(searches_))) /
           static_cast<float>(entry.hypothesis.log_probabilities.size());
  };
  const Entry& formula = *std::ranges::max_element(whole_, {}, [&](const Entry& entry) {
    return score(entry, [&](const Entry& other) { return other.symbols == entry.symbols; });
  });
  const Entry& spelling = *std::ranges::max_element(whole_, {}, [&](const Entry& entry) {
    if (entry.symbols != formula.symbols) return std::numeric_limits<float>::lowest();
    return score(entry, [&](const Entry& other) {
      return other.hypothesis.tokens == entry.hypothesis.tokens;
    });
  });

  std::vector<float> by_search(searches_);
  for (const Entry& entry : whole_) {
    if (entry.symbols != formula.symbols || by_search[entry.search] > 0) continue;
    by_search[entry.search] = reading_of(entry.hypothesis).certainty;
  }
  Reading reading = reading_of(spelling.hypothesis);
  reading.certainty =
      std::accumulate(by_search.begin(), by_search.end(), 0.0F) / static_cast<float>(searches_);
  return reading;
}

}  // namespace recto
