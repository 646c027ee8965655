#pragma once

#include <vector>

#include "recto/models/formula/beam_search.h"
#include "recto/models/formula/grammar.h"

namespace recto {

// Chooses among the hypotheses from one or more readings of an image. A formula's probability is
// its mean over the readings, where one that did not find it gives zero.
class Vote {
 public:
  // `found` is best first. One of `limit` tokens was looping or was cut short.
  void add(std::vector<Hypothesis> found, int limit);

  // Whether another reading would hardly change the winner: the first is sure, or two agree.
  bool is_settled() const;

  // The whole formula with the best log-probability per token, or else the first that was found.
  const Hypothesis& winner() const;

  // The log of a formula's probability, whatever its spaces are.
  float log_probability_without_spaces(const Hypothesis& formula, const Grammar& grammar) const;

 private:
  struct Reading {
    std::vector<Hypothesis> hypotheses;  // whole ones first
    std::ptrdiff_t whole = 0;
  };

  float log_probability(const std::vector<int>& tokens) const;

  std::vector<Reading> readings_;
};

}  // namespace recto
