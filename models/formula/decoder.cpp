#include "recto/models/formula/decoder.h"

#include <algorithm>
#include <utility>

namespace recto {

HvtDecoder::HvtDecoder(const Weights& weights, const HvtArchitecture& architecture)
    : initial_hidden_(
          load_linear(weights["initial_hidden"], architecture.width, architecture.decoder.hidden)),
      initial_cell_(
          load_linear(weights["initial_cell"], architecture.width, architecture.decoder.hidden)),
      attention_(weights["attention"], architecture.width, architecture.decoder),
      lstm_(weights, architecture.width, architecture.decoder),
      generator_(load_linear(weights["generator"], architecture.decoder.hidden,
                             architecture.decoder.vocabulary)) {}

HvtDecoder::Run::Run(const HvtDecoder& decoder, Context& context, const Tensor& encoded)
    : decoder_(decoder),
      context_(context),
      values_(encoded.slice(1, encoded.rows() - 1)),
      keys_(decoder.attention_.keys(context, values_)),
      hidden_(decoder.initial_hidden_(context, encoded.slice(0, 1))),
      cell_(decoder.initial_cell_(context, encoded.slice(0, 1))),
      coverage_(
          context.upload(Shape::matrix(1, values_.rows()), std::vector<float>(values_.rows()))) {}

int HvtDecoder::Run::vocabulary_size() const {
  return decoder_.generator_.filter().shape().outputs;
}

void HvtDecoder::Run::find_distinct(std::span<const int> parents) {
  distinct_parents_.clear();
  parent_places_.clear();
  for (const int parent : parents) {
    const auto known = std::find(distinct_parents_.begin(), distinct_parents_.end(), parent);
    parent_places_.push_back(static_cast<int>(known - distinct_parents_.begin()));
    if (known == distinct_parents_.end()) distinct_parents_.push_back(parent);
  }
}

void HvtDecoder::Run::advance(std::span<const int> parents, std::span<const int> tokens) {
  // Where to look, and most of the LSTM's gates, do not depend on the newest token. Hypotheses
  // with the same parent share that work.
  find_distinct(parents);
  const Temporary hidden = gather_rows(context_, hidden_, distinct_parents_);
  const Temporary coverage = gather_rows(context_, coverage_, distinct_parents_);
  auto [weights, glimpses] = decoder_.attention_(context_, values_, keys_, hidden, coverage);
  const Temporary gates = decoder_.lstm_.state_gates(context_, glimpses, hidden);
  attention_ = std::move(weights);

  coverage_ = gather_rows(context_, coverage, parent_places_);
  cell_ = gather_rows(context_, cell_, parents);
  hidden_ = decoder_.lstm_(context_, gather_rows(context_, gates, parent_places_), tokens, cell_);
  logits_ = decoder_.generator_(context_, hidden_);

  context_.show("parents", parents);
  context_.show("tokens", tokens);
  context_.show("attention rows", parent_places_);
  context_.show("attention", attention_);
  context_.show("logits", logits_);
}

void HvtDecoder::Run::choose(std::span<const std::uint8_t> allowed, std::span<Choice> choices) {
  context_.backend().top_k(context_, logits_, allowed, choices);
}

}  // namespace recto
