#include "recto/models/formula/decoder.h"

#include <algorithm>
#include <array>
#include <utility>

namespace recto {
namespace {

struct Encoding {
  Batch tokens;
  Batch keys;
};

struct StepOutputs {
  Batch hidden;
  Batch cell;
  Batch coverage;
  Batch attention;
};

// Where one image's hypotheses come from.
struct Ancestry {
  explicit Ancestry(const HvtDecoder::Input& input) {
    for (std::vector<int>* rows : {&parents, &places, &distinct, &coverage_rows}) {
      rows->reserve(input.beam.size());
    }
    for (const BeamEntry& entry : input.beam) {
      const auto known = std::ranges::find(distinct, entry.parent);
      parents.push_back(entry.parent);
      places.push_back(static_cast<int>(known - distinct.begin()));
      if (known != distinct.end()) continue;
      distinct.push_back(entry.parent);
      coverage_rows.push_back(input.state->coverage_rows.at(entry.parent));
    }
  }

  std::vector<int> parents;        // of each hypothesis
  std::vector<int> places;         // of each one's parent among the distinct ones
  std::vector<int> distinct;       // parents
  std::vector<int> coverage_rows;  // of those
};

}  // namespace

HvtDecoder::HvtDecoder(const Weights& weights, const HvtArchitecture& architecture)
    : initial_hidden_(weights["initial_hidden"], architecture.width, architecture.decoder.hidden),
      initial_cell_(weights["initial_cell"], architecture.width, architecture.decoder.hidden),
      attention_(weights["attention"], architecture.width, architecture.decoder),
      lstm_(weights, architecture.width, architecture.decoder),
      generator_(weights["generator"], architecture.decoder.hidden,
                 architecture.decoder.vocabulary) {}

std::vector<DecoderState> HvtDecoder::start(Context& context, Batch encoded) const {
  constexpr std::array kClsRow{0};
  std::vector<Selection> cls_rows;
  std::vector<Shape> positions;
  for (const Tensor& tokens : encoded.images()) {
    cls_rows.push_back({tokens, kClsRow});
    positions.push_back({1, tokens.rows() - 1, 1});
  }
  const Batch cls = gather_rows(context, cls_rows);
  const auto first = std::make_shared<StepOutputs>();
  first->hidden = initial_hidden_(context, cls);
  first->cell = initial_cell_(context, cls);
  first->coverage = context.upload(positions, std::vector<float>(encoded.rows() - encoded.count()));
  const auto encoding = std::make_shared<Encoding>();
  encoding->keys = attention_.keys(context, encoded);
  encoding->tokens = std::move(encoded);

  std::vector<DecoderState> states;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    states.push_back({.values = encoding->tokens[i].slice(1, positions[i].width),
                      .keys = encoding->keys[i].slice(1, positions[i].width),
                      .hidden = first->hidden[i],
                      .cell = first->cell[i],
                      .coverage = first->coverage[i],
                      .attention = {},
                      .encoding = encoding,
                      .last_step = first});
  }
  return states;
}

Batch HvtDecoder::step(Context& context, std::span<const Input> inputs) const {
  std::vector<Ancestry> ancestries(inputs.begin(), inputs.end());
  std::vector<Tensor> values;
  std::vector<Tensor> keys;
  std::vector<int> tokens;
  for (const auto& [state, beam] : inputs) {
    values.push_back(state->values);
    keys.push_back(state->keys);
    for (const BeamEntry& entry : beam) tokens.push_back(entry.token);
  }
  std::vector<Selection> selections(inputs.size());
  const auto gather = [&](const auto& table_of, std::vector<int> Ancestry::*rows) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      selections[i] = {table_of(i), ancestries[i].*rows};
    }
    return gather_rows(context, selections);
  };
  const auto last = [&](Tensor DecoderState::*member) {
    return [=](std::size_t i) { return inputs[i].state->*member; };
  };

  // Where to look, and most of the LSTM's gates, do not depend on the newest token. Hypotheses
  // with the same parent share that work.
  const auto next = std::make_shared<StepOutputs>();
  const Batch hidden = gather(last(&DecoderState::hidden), &Ancestry::distinct);
  next->coverage = gather(last(&DecoderState::coverage), &Ancestry::coverage_rows);
  auto [weights, glimpses] = attention_(context, values, keys, hidden, next->coverage);
  const Batch shared_gates = lstm_.state_gates(context, glimpses, hidden);
  next->attention = std::move(weights);

  const Batch gates = gather([&](std::size_t i) { return shared_gates[i]; }, &Ancestry::places);
  next->cell = gather(last(&DecoderState::cell), &Ancestry::parents);
  next->hidden = lstm_(context, gates, tokens, next->cell);

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    DecoderState& state = *inputs[i].state;
    state.hidden = next->hidden[i];
    state.cell = next->cell[i];
    state.coverage = next->coverage[i];
    state.attention = next->attention[i];
    state.coverage_rows = std::move(ancestries[i].places);
    state.last_step = next;
  }
  return generator_(context, next->hidden);
}

}  // namespace recto
