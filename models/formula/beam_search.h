#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "recto/tensor/backend.h"

namespace recto {

inline constexpr int kStartToken = 0;
inline constexpr int kEndToken = 1;
inline constexpr int kUnknownToken = 2;

inline constexpr int kBeamWidthLimit = 256;
inline constexpr int kTokenLimit = 4096;

// A model of which token comes next. It holds one state for each live hypothesis, and starts with
// one that has seen nothing.
class Scorer {
 public:
  virtual ~Scorer() = default;

  virtual int vocabulary_size() const = 0;
  // State i becomes the former state parents[i], followed by tokens[i].
  virtual void advance(std::span<const int> parents, std::span<const int> tokens) = 0;
  // Each state's likeliest next tokens, as Backend::top_k() gives them.
  virtual void choose(std::span<const std::uint8_t> allowed, std::span<Choice> choices) = 0;
};

// Says which tokens may follow one hypothesis. Immutable: each hypothesis has its own.
class Constraint {
 public:
  virtual ~Constraint() = default;

  // Clears the flag of each token that may not come next; all are set on entry. `tokens_left` is
  // how many more the limit allows, counting this one and the end token.
  virtual void restrict(std::span<std::uint8_t> allowed, int tokens_left) const = 0;
  // Never called with the end token.
  virtual std::unique_ptr<Constraint> after(int token) const = 0;
};

// The likeliest tokens that were allowed at one step.
using Rivals = std::array<Choice, 6>;

struct Hypothesis {
  std::vector<int> tokens;  // without the start and end tokens
  // One for each token, then one for the end token if it came. A constraint does not raise them.
  std::vector<float> log_probabilities;
  bool ended = false;            // otherwise it met the limit, or the constraint let nothing follow
  std::vector<Rivals> rivals{};  // one for each log-probability

  double total() const;  // of the log-probabilities
  float score() const;   // their mean
};

struct BeamOptions {
  int width = 5;         // 1 is greedy decoding
  int max_tokens = 512;  // counting the end token
};

// Between one and `width` hypotheses: those that ended before those that did not, each kind by
// score. A hypothesis that ends leaves the beam one narrower, and the search stops early once no
// live one could become the best.
std::vector<Hypothesis> beam_search(Scorer& scorer, const BeamOptions& options,
                                    const Constraint* constraint = nullptr);

}  // namespace recto
