#pragma once

#include <span>
#include <string>
#include <vector>

#include "recto/nn/beam_search.h"

namespace recto {

// A formula that the network read.
struct Reading {
  std::vector<std::string> tokens;
  std::vector<float> certainties;  // one for each token
  // The chance of its symbols and structure, before calibration. Zero if it was cut short.
  float certainty = 0;
  std::vector<Hypothesis> sources{};  // one, or one for each piece
};

// Chooses among the hypotheses from one or more searches of an image. Those with the same symbols
// and structure count as one formula, whose probability is its mean over the searches.
class Vote {
 public:
  // The vocabulary must outlive the vote.
  explicit Vote(std::span<const std::string> vocabulary) : vocabulary_(vocabulary) {}

  // `found` is best first. One of `limit` tokens was looping or was cut short.
  void add(std::vector<Hypothesis> found, int limit);

  // Whether another search would hardly change the winner: the first is sure, or two agree.
  bool is_settled() const { return is_settled_; }

  // The likeliest spelling of the whole formula that has the best log-probability per token, or
  // else the first that was found.
  Reading winner() const;

 private:
  struct Entry {
    Hypothesis hypothesis;
    int search = 0;
    std::vector<std::string> symbols;
  };

  Reading reading_of(const Hypothesis& hypothesis) const;

  std::span<const std::string> vocabulary_;
  std::vector<Entry> whole_;
  Hypothesis first_;
  int searches_ = 0;
  bool is_settled_ = false;
};

}  // namespace recto
