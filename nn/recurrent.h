#pragma once

#include <span>

#include "recto/nn/layers.h"

// The layers of an attention decoder. In their batches, an image has a row for each hypothesis.
namespace recto {

struct DecoderSizes {
  int vocabulary = 0;
  int embedding = 0;
  int hidden = 0;
  int attention = 0;
  int location_channels = 0;
  int location_taps = 0;
};

// Additive attention that also sees the coverage: how much each position has been attended so far.
class CoverageAttention {
 public:
  struct Result {
    Batch weights;   // [hypotheses, positions, 1], as the coverage is
    Batch glimpses;  // [hypotheses, width]
  };

  CoverageAttention(const Weights& weights, int width, const DecoderSizes& sizes);

  // The part of the scores that is the same at every step.
  Batch keys(Context& context, const Batch& values) const { return key_(context, values); }

  // Adds the new weights to `coverage`.
  Result operator()(Context& context, Images values, Images keys, const Batch& hidden,
                    const Batch& coverage) const;

 private:
  CoverageAttention(const Weights& weights, int width, const DecoderSizes& sizes,
                    const FilterWeights& location);

  std::string name_;
  Linear key_;
  Linear query_;
  Parameter location_;
  Parameter score_;
};

// An LSTM cell whose input is a glimpse followed by a token's embedding. The gates are a sum, and
// the token's term of it is looked up in a table.
class TokenLstm {
 public:
  // `weights` has "lstm" and "embedding" under it.
  TokenLstm(const Weights& weights, int width, const DecoderSizes& sizes);

  // The terms that do not depend on the token.
  Batch state_gates(Context& context, const Batch& glimpses, const Batch& hidden) const;

  // Updates `cell`, and returns the new hidden state.
  Batch operator()(Context& context, const Batch& state_gates, std::span<const int> tokens,
                   const Batch& cell) const;

 private:
  TokenLstm(const Weights& weights, int width, const DecoderSizes& sizes,
            const FilterWeights& input);

  std::string name_;
  Linear from_glimpse_;
  Linear from_hidden_;
  Parameter from_token_;
};

}  // namespace recto
