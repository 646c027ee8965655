#include "recto/nn/recurrent.h"

#include <algorithm>
#include <array>
#include <functional>

namespace recto {
namespace {

constexpr int kGates = 4;

// The location filter and the linear map after it have nothing between them, so they are one
// filter. Its weights here are [taps, attention].
FilterWeights fold_location(const Weights& weights, const DecoderSizes& sizes) {
  const int channels = sizes.location_channels;
  const int taps = sizes.location_taps;
  const std::vector<float> filter = weights["location_filter"].read("weight", {channels, 1, taps});
  const std::vector<float> filter_bias = weights["location_filter"].read("bias", {channels});
  const FilterWeights map = FilterWeights::linear(weights["location"], channels, sizes.attention);

  FilterWeights folded{
      map.name, {taps, sizes.attention}, std::vector<float>(taps * sizes.attention), map.bias};
  for (int a = 0; a < sizes.attention; ++a) {
    for (int c = 0; c < channels; ++c) {
      const float factor = map.weight[a * channels + c];
      folded.bias[a] += factor * filter_bias[c];
      for (int t = 0; t < taps; ++t) {
        folded.weight[t * sizes.attention + a] += factor * filter[c * taps + t];
      }
    }
  }
  return folded;
}

FilterWeights with_more_bias(FilterWeights filter, const std::vector<float>& more) {
  std::transform(more.begin(), more.end(), filter.bias.begin(), filter.bias.begin(), std::plus());
  return filter;
}

FilterWeights read_gates(const Weights& lstm, const std::string& kind, int inputs, int hidden) {
  const int outputs = kGates * hidden;
  return {lstm.name(),
          {inputs, outputs},
          lstm.read("weight_" + kind, {outputs, inputs}),
          lstm.read("bias_" + kind, {outputs})};
}

// The part of a linear layer that takes `count` of its inputs, without the bias.
FilterWeights some_inputs(const FilterWeights& whole, int first, int count) {
  FilterWeights part{
      whole.name, {count, whole.shape.outputs}, {}, std::vector<float>(whole.shape.outputs)};
  part.weight.reserve(static_cast<std::size_t>(count) * whole.shape.outputs);
  for (auto row = whole.weight.begin(); row != whole.weight.end(); row += whole.shape.inputs) {
    part.weight.insert(part.weight.end(), row + first, row + first + count);
  }
  return part;
}

Parameter tabulate(const Backend& backend, const FilterWeights& layer, int rows,
                   const std::vector<float>& inputs) {
  Context context(backend);
  Parameter table(backend, Shape::matrix(rows, layer.shape.outputs));
  backend.linear(context, Parameter(backend, Shape::matrix(rows, layer.shape.inputs), inputs),
                 *backend.pack(layer.shape, layer.weight, layer.bias), {}, table);
  return table;
}

}  // namespace

CoverageAttention::CoverageAttention(const Weights& weights, int width, const DecoderSizes& sizes)
    : CoverageAttention(weights, width, sizes, fold_location(weights, sizes)) {}

// The score's bias is left out: it is the same at every position, so the softmax ignores it.
CoverageAttention::CoverageAttention(const Weights& weights, int width, const DecoderSizes& sizes,
                                     const FilterWeights& location)
    : name_(weights.name()),
      key_(weights.backend(),
           with_more_bias(FilterWeights::linear(weights["key"], width, sizes.attention),
                          location.bias)),
      query_(weights["query"], sizes.hidden, sizes.attention),
      location_(weights.backend(), Shape::matrix(sizes.location_taps, sizes.attention),
                location.weight),
      score_(weights.backend(), Shape::matrix(1, sizes.attention),
             weights["score"].read("weight", {1, sizes.attention})) {}

CoverageAttention::Result CoverageAttention::operator()(Context& context, Images values,
                                                        Images keys, const Batch& hidden,
                                                        const Batch& coverage) const {
  for (std::size_t i = 0; i < hidden.count(); ++i) {
    check_shape(name_, keys[i], Shape::matrix(values[i].rows(), score_.channels));
    check_shape(name_, coverage[i], {hidden[i].rows(), values[i].rows(), 1});
  }
  Result result{context.take_like(coverage.images(), 1),
                context.take_like(hidden.images(), values.front().channels)};
  context.backend().coverage_attention(context, {values, keys, location_, score_},
                                       query_(context, hidden).images(), coverage.images(),
                                       result.weights.images(), result.glimpses.images());
  return result;
}

TokenLstm::TokenLstm(const Weights& weights, int width, const DecoderSizes& sizes)
    : TokenLstm(weights, width, sizes,
                read_gates(weights["lstm"], "ih", width + sizes.embedding, sizes.hidden)) {}

TokenLstm::TokenLstm(const Weights& weights, int width, const DecoderSizes& sizes,
                     const FilterWeights& input)
    : name_(input.name),
      from_glimpse_(weights.backend(), with_more_bias(some_inputs(input, 0, width), input.bias)),
      from_hidden_(weights.backend(),
                   read_gates(weights["lstm"], "hh", sizes.hidden, sizes.hidden)),
      from_token_(
          tabulate(weights.backend(), some_inputs(input, width, sizes.embedding), sizes.vocabulary,
                   weights["embedding"].read("weight", {sizes.vocabulary, sizes.embedding}))) {}

Batch TokenLstm::state_gates(Context& context, const Batch& glimpses, const Batch& hidden) const {
  Batch gates = from_glimpse_(context, glimpses);
  from_hidden_(context, hidden, add_to(gates));
  return gates;
}

Batch TokenLstm::operator()(Context& context, const Batch& state_gates, std::span<const int> tokens,
                            const Batch& cell) const {
  const Batch token_gates = gather_rows(context, std::array{Selection{from_token_, tokens}});
  check_shape(name_, state_gates, token_gates);
  check_shape(name_, cell, Shape::matrix(token_gates.rows(), token_gates.channels / kGates));
  Batch hidden = context.take_like(cell.images(), cell.channels);
  context.backend().lstm_cell(context, state_gates, token_gates, cell, hidden);
  return hidden;
}

}  // namespace recto
