#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "recto/tensor/backend.h"

namespace recto {

inline constexpr int kStartToken = 0;
inline constexpr int kEndToken = 1;

inline constexpr int kBeamWidthLimit = 256;
inline constexpr int kTokenLimit = 4096;

// Throws std::invalid_argument, which names the setting, unless it is from 1 to `most`.
void check_range(const std::string& name, int value, int most);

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
  std::vector<int> rows{};       // the same: where it stood in the beam
  int pass = 0;                  // of the network, for whoever watches the Context

  double total() const;  // of the log-probabilities
  float score() const;   // their mean
};

struct BeamOptions {
  int width = 5;             // 1 is greedy decoding
  int max_tokens = 512;      // counting the end token
  bool stops_at_end = true;  // or else the end token is like any other
};

// A live hypothesis: one row of the beam before, followed by a token.
struct BeamEntry {
  int parent = 0;
  int token = kStartToken;
  float log_probability = 0;
  double total = 0;  // of all its tokens
};

// The search for one sequence. Its caller runs the network, and so can step many searches at once.
// A hypothesis that ends leaves the beam one narrower, and the search stops early once no live one
// could become the best.
class BeamSearch {
 public:
  // The constraint must outlive the search.
  explicit BeamSearch(const BeamOptions& options, const Constraint* constraint = nullptr);

  bool is_done() const { return beams_.back().empty(); }
  // Highest total first.
  std::span<const BeamEntry> beam() const { return beams_.back(); }

  // Clears the flag of each token that may not come next. `allowed` has a row for each entry.
  void restrict(std::span<std::uint8_t> allowed) const;
  // The least number of choices for each entry that advance() takes.
  int choices_needed() const;
  // `choices` has a row for each entry, as Backend::top_k() gives them.
  void advance(std::span<const Choice> choices);

  // Once it is done. Between one and `width`: those that ended before those that did not, each kind
  // by score.
  std::vector<Hypothesis> hypotheses() &&;

 private:
  int tokens_left() const;
  std::vector<BeamEntry> best_continuations(std::span<const Choice> choices);
  // The tokens of a row of the newest beam.
  Hypothesis hypothesis_at(int row) const;
  bool is_decided() const;

  BeamOptions options_;
  int room_;
  std::vector<std::vector<BeamEntry>> beams_{{BeamEntry{}}};    // of each step
  std::vector<std::vector<Rivals>> rivals_;                     // for each entry of those
  std::vector<std::shared_ptr<const Constraint>> constraints_;  // for each of the newest, or none
  std::vector<Hypothesis> finished_;
};

}  // namespace recto
