#pragma once

#include <array>
#include <string_view>
#include <utility>
#include <vector>

#include "recto/nn/context.h"

namespace recto::explain {

struct LiveHypothesis {
  int parent = 0;  // its place at the step before
  int token = 0;
  float total = 0;  // the log-probability of all its tokens
};

struct NextToken {
  int token = 0;
  float probability = 0;
  bool is_allowed = true;  // by the grammar
};

// One step of beam search, as the hypothesis that was to win saw it.
struct DecodingStep {
  std::vector<LiveHypothesis> beam;
  int winner = 0;                                // its place in the beam
  int written = 0;                               // the token that it went on with
  std::vector<NextToken> likeliest;              // `written` is among them
  std::vector<std::pair<int, float>> attention;  // patches and weights, strongest first
};

// The steps of a pass that wrote a result. It must have been watched for these names.
inline constexpr auto kDecodingNames =
    std::to_array<std::string_view>({"parents", "tokens", "totals", "attention rows", "attention",
                                     "logits", "allowed", "result", "result rows"});
std::vector<DecodingStep> decoding_steps(const Activations& pass);

}  // namespace recto::explain
