#include "recto/models/formula/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <sstream>

#include "recto/models/formula/compare.h"
#include "recto/models/formula/lexer.h"
#include "recto/tensor/math.h"

namespace recto {
namespace {

using Tokens = std::vector<std::string>;

constexpr std::size_t kLongestGram = 4;

Tokens split_at_spaces(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// In tokens, braces stand alone, and next to no word mixes a brace, a script or an operator with
// anything else.
bool are_tokenised(std::span<const std::string> labels) {
  std::size_t mixed = 0;
  std::size_t words = 0;
  bool has_lone_brace = false;
  for (const std::string& label : labels) {
    for (const std::string& word : split_at_spaces(label)) {
      const bool is_one_token = word.starts_with(R"(\begin)") || word.starts_with(R"(\end)") ||
                                word.starts_with(R"(\left)") || word.starts_with(R"(\right)") ||
                                Lexer(word).peek(1).empty();
      mixed += !is_one_token && word.find_first_of("{}^_=+(") != std::string::npos ? 1 : 0;
      has_lone_brace |= word == "{";
      ++words;
    }
  }
  return has_lone_brace && 20 * mixed <= words;
}

std::vector<std::span<const std::string>> grams_of(const Tokens& tokens, std::size_t size) {
  std::vector<std::span<const std::string>> grams;
  for (std::size_t i = 0; i + size <= tokens.size(); ++i) grams.emplace_back(&tokens[i], size);
  std::ranges::sort(grams, std::ranges::lexicographical_compare);
  return grams;
}

double corpus_bleu(std::span<const FormulaOutcome> outcomes) {
  std::array<double, kLongestGram> matched{};
  std::array<double, kLongestGram> predicted{};
  double expected_length = 0;
  for (const FormulaOutcome& outcome : outcomes) {
    expected_length += static_cast<double>(outcome.expected.size());
    for (std::size_t n = 0; n < kLongestGram; ++n) {
      const auto grams = grams_of(outcome.predicted, n + 1);
      std::vector<std::span<const std::string>> common;
      std::ranges::set_intersection(grams, grams_of(outcome.expected, n + 1),
                                    std::back_inserter(common),
                                    std::ranges::lexicographical_compare);
      matched[n] += static_cast<double>(common.size());
      predicted[n] += static_cast<double>(grams.size());
    }
  }
  if (matched.front() == 0 || predicted.back() == 0) return 0;

  double product = 1;
  double smoothed = 1;
  for (std::size_t n = 0; n < kLongestGram; ++n) {
    // sacreBLEU counts half a match for the first length with none, a quarter for the next.
    if (matched[n] == 0) smoothed /= 2;
    product *= (matched[n] == 0 ? smoothed : matched[n]) / predicted[n];
  }
  const double shortfall = std::min(0.0, 1 - expected_length / predicted.front());
  return 100.0 * math::exp(static_cast<float>(shortfall)) * std::sqrt(std::sqrt(product));
}

double edit_similarity(const Tokens& first, const Tokens& second) {
  std::vector<std::size_t> distances(second.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const std::string& token : first) {
    std::size_t diagonal = distances[0]++;
    for (std::size_t j = 1; j < distances.size(); ++j) {
      const std::size_t replaced = diagonal + (token == second[j - 1] ? 0 : 1);
      diagonal = distances[j];
      distances[j] = std::min({replaced, distances[j] + 1, distances[j - 1] + 1});
    }
  }
  const std::size_t longer = std::max({first.size(), second.size(), std::size_t{1}});
  return 1 - static_cast<double>(distances.back()) / static_cast<double>(longer);
}

}  // namespace

std::vector<FormulaOutcome> pair_with_labels(std::span<const std::string> labels,
                                             std::span<const FormulaResult> results) {
  const bool tokenised = are_tokenised(labels);
  std::vector<FormulaOutcome> outcomes(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    Tokens expected = formula_symbols(labels[i]);
    Tokens predicted = formula_symbols(results[i].latex);
    const bool same = expected == predicted;
    outcomes[i] = tokenised ? FormulaOutcome{split_at_spaces(labels[i]), results[i].tokens, same}
                            : FormulaOutcome{std::move(expected), std::move(predicted), same};
  }
  return outcomes;
}

FormulaScores score_formulas(std::span<const FormulaOutcome> outcomes) {
  FormulaScores scores{static_cast<int>(outcomes.size()), corpus_bleu(outcomes)};
  for (const auto& [expected, predicted, same] : outcomes) {
    scores.edit_similarity += edit_similarity(expected, predicted);
    scores.exact_match += expected == predicted ? 1 : 0;
    scores.same += same ? 1 : 0;
  }
  scores.edit_similarity /= std::max(scores.formulas, 1);
  scores.exact_match /= std::max(scores.formulas, 1);
  scores.same /= std::max(scores.formulas, 1);
  return scores;
}

std::vector<LengthScores> score_by_length(std::span<const FormulaOutcome> outcomes) {
  constexpr int kStep = 25;
  std::array<std::vector<FormulaOutcome>, 5> groups;
  int longest = 0;
  for (const FormulaOutcome& outcome : outcomes) {
    const int length = static_cast<int>(outcome.expected.size());
    groups[std::min<std::size_t>((length - 1) / kStep, groups.size() - 1)].push_back(outcome);
    longest = std::max(longest, length);
  }
  std::vector<LengthScores> ranges;
  for (int i = 0; i < std::ssize(groups); ++i) {
    if (groups[i].empty()) continue;
    const bool is_last = i + 1 == std::ssize(groups);
    ranges.push_back(
        {i * kStep + 1, is_last ? longest : (i + 1) * kStep, score_formulas(groups[i])});
  }
  return ranges;
}

}  // namespace recto
