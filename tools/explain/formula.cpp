#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "recto/explain/decoding.h"
#include "recto/explain/page.h"
#include "recto/explain/pictures.h"
#include "recto/io/encode.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/tidy.h"
#include "recto/nn/beam_search.h"

namespace recto::explain {
namespace {

constexpr int kInputPixels = 1 << 20;
constexpr std::size_t kQueryAndKeyBytes = 5'000'000;

// Four frequencies of the column's sine, and the same of the row's.
std::vector<int> position_channels(int width) {
  std::vector<int> channels(8);
  for (int i = 0; i < 8; ++i) channels[i] = i / 4 * width / 2 + i % 4 * width / 32;
  return channels;
}

// A layer's attention weights grow with the square of the patches, so the page gets the queries
// and keys, as 16-bit multiples of "step", and works out the row that the reader asks for.
Json queries_and_keys(const Array& qkv) {
  const std::size_t width = qkv.shape[2] / 3;
  const auto range = std::ranges::minmax(qkv.values);
  const float step = std::max({-range.min, range.max, 1e-6F}) / INT16_MAX;
  std::string bytes;
  for (std::size_t i = 0; i < qkv.values.size(); ++i) {
    if (i / width % 3 == 2) continue;
    const auto bits = static_cast<std::uint16_t>(std::lround(qkv.values[i] / step));
    bytes += static_cast<char>(bits % 256);
    bytes += static_cast<char>(bits / 256);
  }
  return {{"step", step}, {"values", encode_base64(bytes)}};
}

// The last layers, as many as fit.
Json self_attention_json(const Activations& pass) {
  Json shown = Json::array();
  if (!pass.contains("qkv")) return shown;
  const std::vector<Array>& layers = pass.at("qkv");
  const std::size_t room = kQueryAndKeyBytes / (layers[0].values.size() / 3 * 4);
  for (std::size_t i = layers.size() - std::min(room, layers.size()); i < layers.size(); ++i) {
    shown.push_back(queries_and_keys(layers[i]));
    shown.back()["number"] = i + 1;
  }
  return shown;
}

Json step_json(const DecodingStep& step) {
  Json shown{{"winner", step.winner}, {"written", step.written}, {"attention", Json::array()}};
  for (const auto& [parent, token, total] : step.beam) {
    shown["beam"].push_back({parent, token, rounded(total)});
  }
  for (const auto& [token, probability, is_allowed] : step.likeliest) {
    shown["likeliest"].push_back({token, rounded(probability), is_allowed});
  }
  for (const auto& [patch, weight] : step.attention) {
    shown["attention"].push_back({patch, rounded(weight)});
  }
  return shown;
}

Json pass_json(const Activations& pass, const std::vector<std::string>& vocabulary) {
  const Array& input = pass.at("input").front();
  const Array& positions = pass.at("positions").front();
  Json data{{"input", picture_json(channel_picture(input, 0, kInputPixels, {{-1, 1}}))},
            {"maps", maps_json(pass.at("map"))},
            {"positions", channels_json(positions, position_channels(positions.shape[2]))},
            {"layers", self_attention_json(pass)}};
  std::vector<std::string> written;
  for (const DecodingStep& step : decoding_steps(pass)) {
    data["steps"].push_back(step_json(step));
    if (step.written != kEndToken) written.push_back(vocabulary[step.written]);
  }
  data["growing"] = mathml_by_token(written);
  return data;
}

}  // namespace

std::string formula_page(const Subject& subject, const FormulaReader& reader, Context& context,
                         const FormulaOptions& options) {
  std::vector<std::string_view> names{"input", "map", "positions", "qkv"};
  names.insert(names.end(), kDecodingNames.begin(), kDecodingNames.end());
  FormulaResult result;
  const std::vector<Activations> passes =
      context.watch(names, [&] { result = read_one(reader, context, subject.image, options); });
  const auto wrote_result = [](const Activations& pass) { return pass.contains("result"); };
  const auto shown = std::ranges::find_if(passes, wrote_result);
  if (shown == passes.end()) {
    throw std::runtime_error("the image has no ink: there is nothing to explain");
  }

  const std::vector<std::string> vocabulary = subject.file.header().at("vocabulary");
  Json data{{"latex", with_tag(result.latex, result.number)},
            {"mathml", mathml(result.latex)},
            {"tokens", result.tokens},
            {"confidence", rounded(result.confidence)},
            {"vocabulary", vocabulary},
            {"raw", options.raw},
            {"passes", passes.size()},
            {"pieces", std::ranges::count_if(passes, wrote_result)}};
  data.update(pass_json(*shown, vocabulary));
  return assemble_page("formula", {"player.js", "formula.js"}, subject, std::move(data));
}

}  // namespace recto::explain
