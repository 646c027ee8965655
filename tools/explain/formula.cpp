#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "recto/explain/decoding.h"
#include "recto/explain/page.h"
#include "recto/explain/pictures.h"
#include "recto/io/encode.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/tidy.h"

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
Json self_attention_json(const Pass& pass) {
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

Json pass_json(const Pass& pass, const std::vector<DecodingStep>& steps) {
  const Array& input = pass.at("input").front();
  const Array& positions = pass.at("positions").front();
  Json data{{"input", picture_json(channel_picture(input, 0, kInputPixels, {{-1, 1}}))},
            {"maps", maps_json(pass.at("map"))},
            {"positions", channels_json(positions, position_channels(positions.shape[2]))},
            {"layers", self_attention_json(pass)}};
  for (const DecodingStep& step : steps) data["steps"].push_back(step_json(step));
  return data;
}

// The result, and the stages of the first pass that wrote it, if there is one.
Json run_json(const Subject& subject, const FormulaReader& reader, Context& context,
              const FormulaOptions& options) {
  FormulaResult result;
  const std::vector<Pass> passes =
      watch_passes(context, [&] { result = reader.read(context, subject.image, options); });
  if (passes.empty()) throw std::runtime_error("the image has no ink: there is nothing to explain");

  const std::vector<std::string> vocabulary = subject.file.header().at("vocabulary");
  Json data{{"latex", with_tag(result.latex, result.number)},
            {"mathml", mathml(result.latex)},
            {"tokens", result.tokens},
            {"confidence", rounded(result.confidence)},
            {"vocabulary", vocabulary},
            {"raw", options.raw},
            {"passes", passes.size()}};
  for (const Pass& pass : passes) {
    if (const auto steps = steps_towards(result.tokens, pass, vocabulary)) {
      data.update(pass_json(pass, *steps));
      std::vector<std::string> written;
      for (const DecodingStep& step : *steps) written.push_back(vocabulary[step.written]);
      written.pop_back();  // the end
      data["growing"] = mathml_by_token(written);
      break;
    }
  }
  return data;
}

}  // namespace

std::string formula_page(const Subject& subject, const FormulaReader& reader, Context& context,
                         const FormulaOptions& options) {
  Json data = run_json(subject, reader, context, options);
  if (!data.contains("steps")) {  // The result was joined from pieces, so no one pass gave it.
    const Json joined = data["latex"];
    FormulaOptions once = options;
    once.readings = 1;
    data = run_json(subject, reader, context, once);
    data["joined"] = joined;
  }
  if (!data.contains("steps")) {
    throw std::runtime_error("the decoder never came to an end: there is no result to explain");
  }
  return assemble_page("formula", {"player.js", "formula.js"}, subject, std::move(data));
}

}  // namespace recto::explain
