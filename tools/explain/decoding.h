#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "recto/explain/pass.h"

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

// A step for each of `tokens`, for those of any equation numbers among them, and for the end.
// Empty if this pass did not write them.
std::optional<std::vector<DecodingStep>> steps_towards(std::span<const std::string> tokens,
                                                       const Pass& pass,
                                                       std::span<const std::string> vocabulary);

}  // namespace recto::explain
