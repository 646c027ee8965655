#include "recto/explain/decoding.h"

#include <algorithm>

#include "recto/explain/ranking.h"
#include "recto/nn/beam_search.h"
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

std::vector<NextToken> likeliest_tokens(std::span<const float> logits, int written,
                                        std::span<const float> allowed) {
  std::vector<int> listed = greatest(logits, kTokensListed);
  if (std::ranges::count(listed, written) == 0) listed.back() = written;
  const std::vector<float> probabilities = math::softmax(logits);

  std::vector<NextToken> likeliest;
  likeliest.reserve(listed.size());
  for (const int token : listed) {
    likeliest.push_back({token, probabilities[token], allowed[token] != 0});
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

}  // namespace

std::vector<DecodingStep> decoding_steps(const Activations& pass) {
  const Array& written = pass.at("result").front();
  const Array& winners = pass.at("result rows").front();
  std::vector<DecodingStep> steps(winners.values.size());
  for (int i = 0; i < std::ssize(steps); ++i) {
    const auto shown = [&](std::string_view name) -> const Array& { return pass.at(name)[i]; };
    DecodingStep& step = steps[i];
    for (int row = 0; row < shown("parents").shape[0]; ++row) {
      step.beam.push_back({index_at(shown("parents"), row), index_at(shown("tokens"), row),
                           shown("totals").values[row]});
    }
    step.winner = index_at(winners, i);
    step.written = i < written.shape[0] ? index_at(written, i) : kEndToken;
    const std::span<const float> logits = row_of(shown("logits"), step.winner);
    const auto allowed = std::span(shown("allowed").values).subspan(step.winner * logits.size());
    step.likeliest = likeliest_tokens(logits, step.written, allowed);
    const int row = index_at(shown("attention rows"), step.winner);
    step.attention = strongest(row_of(shown("attention"), row), kMostWeights / steps.size());
  }
  return steps;
}

}  // namespace recto::explain
