#include "recto/models/formula/beam_search.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

namespace recto {
namespace {

struct Beam {
  Hypothesis hypothesis;
  double total = 0;  // of the log-probabilities
  std::shared_ptr<const Constraint> constraint;
};

struct Candidate {
  int parent;
  Choice choice;
  double total;
};

bool is_better(const Hypothesis& a, const Hypothesis& b) {
  return a.ended != b.ended ? a.ended : a.score() > b.score();
}

void check_range(const std::string& what, int value, int most) {
  if (value < 1 || value > most) {
    throw std::runtime_error(what + " must be from 1 to " + std::to_string(most));
  }
}

class Search {
 public:
  Search(Scorer& scorer, const BeamOptions& options, const Constraint* constraint)
      : scorer_(scorer), options_(options), room_(options.width) {
    // The caller owns the first constraint.
    live_.push_back({{}, 0, {constraint, [](const Constraint* /*unowned*/) {}}});
  }

  std::vector<Hypothesis> run() {
    for (int left = options_.max_tokens; !live_.empty(); --left) {
      if (left == 0) {
        for (Beam& beam : live_) finished_.push_back(std::move(beam.hypothesis));
        break;
      }
      if (is_decided()) break;
      scorer_.advance(parents_, tokens_);
      extend(best_candidates(left));
    }
    std::stable_sort(finished_.begin(), finished_.end(), is_better);
    if (std::ssize(finished_) > options_.width) finished_.resize(options_.width);
    return std::move(finished_);
  }

 private:
  // A total only falls, so at best it is spread over as many tokens as the limit allows.
  bool is_decided() const {
    const double best_possible = live_.front().total / options_.max_tokens;
    return std::any_of(finished_.begin(), finished_.end(), [&](const Hypothesis& hypothesis) {
      return hypothesis.ended && hypothesis.score() > best_possible;
    });
  }

  std::vector<Candidate> best_candidates(int tokens_left) {
    const std::size_t vocabulary = scorer_.vocabulary_size();
    allowed_.assign(live_.size() * vocabulary, 1);
    for (std::size_t i = 0; i < live_.size(); ++i) {
      if (live_[i].constraint == nullptr) continue;
      live_[i].constraint->restrict(std::span(allowed_).subspan(i * vocabulary, vocabulary),
                                    tokens_left);
    }
    const std::size_t each = std::max<std::size_t>(room_, Rivals().size());
    std::vector<Choice> choices(live_.size() * each);
    scorer_.choose(allowed_, choices);

    std::vector<Candidate> candidates;
    for (int parent = 0; parent < std::ssize(live_); ++parent) {
      const auto own = std::span(choices).subspan(parent * each, each);
      if (own.front().column < 0) finished_.push_back(live_[parent].hypothesis);
      Rivals& rivals = live_[parent].hypothesis.rivals.emplace_back();
      std::copy_n(own.begin(), rivals.size(), rivals.begin());
      for (const Choice& choice : own.first(room_)) {
        if (choice.column < 0) break;
        if (!std::isfinite(choice.log_probability)) {
          throw std::runtime_error("the model's weights give scores that are not numbers");
        }
        candidates.push_back({parent, choice, live_[parent].total + choice.log_probability});
      }
    }
    std::stable_sort(candidates.begin(), candidates.end(),
                     [](const Candidate& a, const Candidate& b) { return a.total > b.total; });
    if (std::ssize(candidates) > room_) candidates.resize(room_);
    return candidates;
  }

  void extend(const std::vector<Candidate>& candidates) {
    std::vector<Beam> next;
    parents_.clear();
    tokens_.clear();
    for (const auto& [parent, choice, total] : candidates) {
      Beam beam = live_[parent];
      beam.total = total;
      beam.hypothesis.log_probabilities.push_back(choice.log_probability);
      if (choice.column == kEndToken) {
        beam.hypothesis.ended = true;
        finished_.push_back(std::move(beam.hypothesis));
        --room_;
        continue;
      }
      beam.hypothesis.tokens.push_back(choice.column);
      if (beam.constraint != nullptr) beam.constraint = beam.constraint->after(choice.column);
      next.push_back(std::move(beam));
      parents_.push_back(parent);
      tokens_.push_back(choice.column);
    }
    live_ = std::move(next);
  }

  Scorer& scorer_;
  BeamOptions options_;
  int room_;
  std::vector<Beam> live_;  // highest total first
  std::vector<int> parents_{0};
  std::vector<int> tokens_{kStartToken};
  std::vector<std::uint8_t> allowed_;
  std::vector<Hypothesis> finished_;
};

}  // namespace

double Hypothesis::total() const {
  return std::accumulate(log_probabilities.begin(), log_probabilities.end(), 0.0);
}

float Hypothesis::score() const {
  return static_cast<float>(total() / std::max<double>(log_probabilities.size(), 1));
}

std::vector<Hypothesis> beam_search(Scorer& scorer, const BeamOptions& options,
                                    const Constraint* constraint) {
  check_range("the beam's width", options.width, kBeamWidthLimit);
  check_range("the number of tokens", options.max_tokens, kTokenLimit);
  return Search(scorer, options, constraint).run();
}

}  // namespace recto
