#include "recto/nn/beam_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <utility>

namespace recto {
namespace {

bool is_better(const Hypothesis& a, const Hypothesis& b) {
  return a.ended != b.ended ? a.ended : a.score() > b.score();
}

}  // namespace

void check_range(const std::string& name, int value, int most) {
  if (value < 1 || value > most) {
    throw std::invalid_argument(name + " must be from 1 to " + std::to_string(most));
  }
}

double Hypothesis::total() const {
  return std::accumulate(log_probabilities.begin(), log_probabilities.end(), 0.0);
}

float Hypothesis::score() const {
  return static_cast<float>(total() / std::max<double>(log_probabilities.size(), 1));
}

BeamSearch::BeamSearch(const BeamOptions& options, const Constraint* constraint)
    : options_(options), room_(options.width) {
  check_range("the beam's width", options.width, kBeamWidthLimit);
  check_range("the number of tokens", options.max_tokens, kTokenLimit);
  if (constraint != nullptr) constraints_.emplace_back(constraint, [](const Constraint*) {});
}

int BeamSearch::tokens_left() const {
  return options_.max_tokens + 1 - static_cast<int>(beams_.size());
}

void BeamSearch::restrict(std::span<std::uint8_t> allowed) const {
  const std::size_t vocabulary = allowed.size() / beam().size();
  for (std::size_t row = 0; row < constraints_.size(); ++row) {
    constraints_[row]->restrict(allowed.subspan(row * vocabulary, vocabulary), tokens_left());
  }
}

int BeamSearch::choices_needed() const {
  return std::max<int>(room_, Rivals().size());
}

void BeamSearch::advance(std::span<const Choice> choices) {
  std::vector<BeamEntry> next;
  std::vector<std::shared_ptr<const Constraint>> constraints;
  for (const BeamEntry& entry : best_continuations(choices)) {
    if (entry.token != kEndToken || !options_.stops_at_end) {
      next.push_back(entry);
      if (constraints_.empty()) continue;
      constraints.push_back(constraints_[entry.parent]->after(entry.token));
    } else {
      Hypothesis& ended = finished_.emplace_back(hypothesis_at(entry.parent));
      ended.log_probabilities.push_back(entry.log_probability);
      ended.rivals.push_back(rivals_.back()[entry.parent]);
      ended.rows.push_back(entry.parent);
      ended.ended = true;
      --room_;
    }
  }
  beams_.push_back(std::move(next));
  constraints_ = std::move(constraints);

  for (int row = 0; tokens_left() == 0 && row < std::ssize(beam()); ++row) {
    finished_.push_back(hypothesis_at(row));
  }
  if (!is_done() && (tokens_left() == 0 || is_decided())) beams_.emplace_back();
}

std::vector<BeamEntry> BeamSearch::best_continuations(std::span<const Choice> choices) {
  const std::size_t each = choices.size() / beam().size();
  std::vector<Rivals>& rivals = rivals_.emplace_back(beam().size());
  std::vector<BeamEntry> entries;
  entries.reserve(choices.size());
  for (int row = 0; row < std::ssize(beam()); ++row) {
    const auto own = choices.subspan(row * each, each);
    std::copy_n(own.begin(), Rivals().size(), rivals[row].begin());
    if (own.front().column < 0) finished_.push_back(hypothesis_at(row));
    for (const auto [token, log_probability] : own.first(room_)) {
      if (token < 0) break;
      if (!std::isfinite(log_probability)) {
        throw std::runtime_error("the model's weights give scores that are not numbers");
      }
      entries.push_back({row, token, log_probability, beam()[row].total + log_probability});
    }
  }
  std::ranges::stable_sort(entries, std::greater(), &BeamEntry::total);
  if (std::ssize(entries) > room_) entries.resize(room_);
  return entries;
}

Hypothesis BeamSearch::hypothesis_at(int row) const {
  const std::size_t length = beams_.size() - 1;
  Hypothesis hypothesis{std::vector<int>(length), std::vector<float>(length), false,
                        std::vector<Rivals>(length), std::vector<int>(length)};
  for (std::size_t step = length; step-- > 0;) {
    const BeamEntry& entry = beams_[step + 1][row];
    row = entry.parent;
    hypothesis.tokens[step] = entry.token;
    hypothesis.log_probabilities[step] = entry.log_probability;
    hypothesis.rivals[step] = rivals_[step][row];
    hypothesis.rows[step] = row;
  }
  return hypothesis;
}

// A total only falls, so at best it is spread over as many tokens as the limit allows.
bool BeamSearch::is_decided() const {
  const double best_possible = beam().front().total / options_.max_tokens;
  return std::ranges::any_of(finished_, [&](const Hypothesis& hypothesis) {
    return hypothesis.ended && hypothesis.score() > best_possible;
  });
}

std::vector<Hypothesis> BeamSearch::hypotheses() && {
  std::ranges::stable_sort(finished_, is_better);
  if (std::ssize(finished_) > options_.width) finished_.resize(options_.width);
  return std::move(finished_);
}

}  // namespace recto
