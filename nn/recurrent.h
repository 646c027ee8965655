#pragma once

#include <span>

#include "recto/nn/layers.h"

// The layers of an attention decoder. Their tensors have a row for each hypothesis.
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
    Temporary weights;   // [hypotheses, positions]
    Temporary glimpses;  // [hypotheses, width]
  };

  CoverageAttention(const Weights& weights, int width, const DecoderSizes& sizes);

  // The part of the scores that is the same at every step.
  Temporary keys(Context& context, const Tensor& values) const { return key_(context, values); }

  // Adds the new weights to `coverage`.
  Result operator()(Context& context, const Tensor& values, const Tensor& keys,
                    const Tensor& hidden, const Tensor& coverage) const;

 private:
  CoverageAttention(const Weights& weights, int width, const DecoderSizes& sizes,
                    const FilterWeights& location);

  Convolution key_;
  Convolution query_;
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
  Temporary state_gates(Context& context, const Tensor& glimpses, const Tensor& hidden) const;

  // Updates `cell`, and returns the new hidden state.
  Temporary operator()(Context& context, const Tensor& state_gates, std::span<const int> tokens,
                       const Tensor& cell) const;

 private:
  TokenLstm(const Weights& weights, int width, const DecoderSizes& sizes,
            const FilterWeights& input);

  Convolution from_glimpse_;
  Convolution from_hidden_;
  Parameter from_token_;
};

}  // namespace recto
