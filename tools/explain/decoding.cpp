#include "recto/explain/decoding.h"

#include <algorithm>
#include <limits>

#include "recto/explain/ranking.h"
#include "recto/models/formula/atoms.h"
#include "recto/models/formula/grammar.h"
#include "recto/tensor/math.h"

namespace recto::explain {
namespace {

constexpr int kTokensListed = 6;
// These two keep the page small when attention is spread thinly over a large image.
constexpr std::size_t kMostWeights = 150'000;
constexpr float kFaintestWeight = 1e-4F;

std::span<const float> row_of(const Array& matrix, int row) {
  const std::size_t width = matrix.shape.back();
  return std::span(matrix.values).subspan(row * width, width);
}

int index_at(const Array& indices, int place) {
  return static_cast<int>(indices.values[place]);
}

std::vector<float> log_softmax(std::span<const float> logits) {
  const float largest = std::ranges::max(logits);
  float sum = 0;
  for (const float logit : logits) sum += math::exp(logit - largest);
  const float offset = largest + math::log(sum);
  std::vector<float> result(logits.begin(), logits.end());
  for (float& value : result) value -= offset;
  return result;
}

std::vector<LiveHypothesis> beam_at(const Pass& pass, std::size_t step,
                                    const std::vector<LiveHypothesis>& before) {
  const Array& parents = pass.at("parents")[step];
  std::vector<LiveHypothesis> beam;
  beam.reserve(parents.values.size());
  for (int place = 0; place < parents.shape[0]; ++place) {
    const int parent = index_at(parents, place);
    const int token = index_at(pass.at("tokens")[step], place);
    const float gain = log_softmax(row_of(pass.at("logits")[step - 1], parent))[token];
    beam.push_back({parent, token, before[parent].total + gain});
  }
  return beam;
}

std::vector<NextToken> likeliest_tokens(std::span<const float> logits, int written,
                                        const Constraint& grammar) {
  std::vector<std::uint8_t> allowed(logits.size(), 1);
  grammar.restrict(allowed, kTokenLimit);
  std::vector<int> listed = greatest(logits, kTokensListed);
  if (std::ranges::count(listed, written) == 0) listed.back() = written;

  const std::vector<float> log_probabilities = log_softmax(logits);
  std::vector<NextToken> likeliest;
  likeliest.reserve(listed.size());
  for (const int token : listed) {
    likeliest.push_back({token, math::exp(log_probabilities[token]), allowed[token] != 0});
  }
  return likeliest;
}

std::vector<std::pair<int, float>> strongest(std::span<const float> weights, std::size_t most) {
  std::vector<std::pair<int, float>> kept;
  for (const int patch : greatest(weights, most)) {
    if (weights[patch] >= kFaintestWeight) kept.emplace_back(patch, weights[patch]);
  }
  return kept;
}

// The reader takes equation numbers out of what the decoder wrote.
std::vector<std::string> without_numbers(TokenSpan tokens) {
  std::vector<std::string> kept;
  while (!tokens.empty()) {
    const std::string& token = tokens.front();
    tokens = tokens.subspan(1);
    if (token == R"(\tag)") {
      take_argument(tokens);
    } else {
      kept.push_back(token);
    }
  }
  return kept;
}

// The beam at each step, and the place in it of the likeliest hypothesis that ends as `tokens`.
std::optional<std::vector<DecodingStep>> follow(std::span<const std::string> tokens,
                                                const Pass& pass,
                                                std::span<const std::string> vocabulary) {
  std::vector<DecodingStep> steps(pass.at("parents").size());
  std::vector<std::vector<std::string>> written(1);
  std::size_t count = 0;
  float best = -std::numeric_limits<float>::infinity();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i].beam = i == 0 ? std::vector<LiveHypothesis>{{0, kStartToken, 0}}
                           : beam_at(pass, i, steps[i - 1].beam);
    std::vector<std::vector<std::string>> longer;
    for (const auto& [parent, token, total] : steps[i].beam) {
      const int place = static_cast<int>(longer.size());
      longer.push_back(written[parent]);
      if (i > 0) longer.back().push_back(vocabulary[token]);
      if (i < tokens.size() || !std::ranges::equal(without_numbers(longer.back()), tokens))
        continue;
      const float ended = total + log_softmax(row_of(pass.at("logits")[i], place))[kEndToken];
      if (ended <= best) continue;
      best = ended;
      count = i + 1;
      steps[i].winner = place;
    }
    written = std::move(longer);
  }
  if (count == 0) return std::nullopt;
  steps.resize(count);
  steps.back().written = kEndToken;
  for (std::size_t i = count - 1; i > 0; --i) {
    const LiveHypothesis& winner = steps[i].beam[steps[i].winner];
    steps[i - 1].winner = winner.parent;
    steps[i - 1].written = winner.token;
  }
  return steps;
}

}  // namespace

std::optional<std::vector<DecodingStep>> steps_towards(std::span<const std::string> tokens,
                                                       const Pass& pass,
                                                       std::span<const std::string> vocabulary) {
  std::optional<std::vector<DecodingStep>> steps = follow(tokens, pass, vocabulary);
  if (!steps) return steps;

  const Grammar grammar(vocabulary);
  std::unique_ptr<Constraint> constraint = grammar.start();
  for (std::size_t i = 0; i < steps->size(); ++i) {
    DecodingStep& step = (*steps)[i];
    step.likeliest =
        likeliest_tokens(row_of(pass.at("logits")[i], step.winner), step.written, *constraint);
    const int row = index_at(pass.at("attention rows")[i], step.winner);
    step.attention = strongest(row_of(pass.at("attention")[i], row), kMostWeights / steps->size());
    if (step.written != kEndToken) constraint = constraint->after(step.written);
  }
  return steps;
}

}  // namespace recto::explain
