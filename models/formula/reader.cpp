#include "recto/models/formula/reader.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "recto/models/field.h"
#include "recto/models/formula/grammar.h"
#include "recto/models/formula/prepare.h"
#include "recto/models/formula/tidy.h"
#include "recto/models/formula/vote.h"
#include "recto/tensor/math.h"

namespace recto {
namespace {

// More tokens than one for every so many pixels are taken for a loop.
constexpr int kPixelsPerToken = 24;
constexpr int kSpareTokens = 16;
// The network's slips depend on how the glyphs fall on its patches, so they differ with the size.
constexpr std::array<double, kMostReadings> kZooms{1, 1.15, 0.9};
// Enlarged, this is still within the limit on an image's size.
constexpr int kMostPixelsReadAgain = 1 << 18;

struct Preparation {
  double glyph_height = 0;  // or zero, to pad alone
  int multiple = 0;
};

// Maps the odds that the network gives a formula to the odds that it is right.
struct Calibration {
  float slope = 1;
  float bias = 0;
};

Preparation read_preparation(const Field& settings) {
  if (settings["method"].choice({"glyphs", "pad"}) == 0) {
    return {.glyph_height = settings["glyph_height"].real(4, 128)};
  }
  return {.multiple = settings["multiple"].number(1, 256)};
}

Calibration read_calibration(const Field& header) {
  if (!header.has("calibration")) return {};
  const Field settings = header["calibration"];
  return {static_cast<float>(settings["slope"].real(0, 100)),
          static_cast<float>(settings["bias"].real(-100, 100))};
}

}  // namespace

struct FormulaReader::Model {
  Model(const Backend& backend, const ModelFile& file)
      : network(file, backend),
        vocabulary(file.header().at("vocabulary").get<std::vector<std::string>>()),
        grammar(vocabulary),
        preparation(read_preparation(Field::header(file, "formula")["preparation"])),
        calibration(read_calibration(Field::header(file, "formula"))) {}

  // Empty if the image has no ink.
  std::optional<Image> prepare(const Image& image, bool raw, double zoom = 1) const {
    if (raw || preparation.glyph_height == 0) {
      Image padded = pad_formula(image, raw ? 1 : preparation.multiple);
      return is_blank(image) ? std::nullopt : std::optional(std::move(padded));
    }
    std::optional<PreparedFormula> prepared =
        prepare_formula(image, zoom * preparation.glyph_height);
    return prepared ? std::optional(std::move(prepared->image)) : std::nullopt;
  }

  void read(Context& context, const Image& input, const FormulaOptions& options, Vote& vote) const {
    const int room = kSpareTokens + input.width * input.height / kPixelsPerToken;
    const int limit = std::min({options.max_tokens, room, kTokenLimit - 1});
    vote.add(network.read(context, input, {options.beam, limit + 1}, grammar.start().get()), limit);
  }

  float confidence(const Vote& vote) const {
    if (!vote.winner().ended) return 0;
    // Spaces of like width cannot be told apart, and a wrong one does no harm.
    const float log_probability = vote.log_probability_without_spaces(grammar);
    const float doubt = std::max(1 - math::exp(log_probability), 1e-6F);
    const float log_odds = log_probability - math::log(doubt);
    return math::sigmoid(calibration.slope * log_odds + calibration.bias);
  }

  Hvt network;
  std::vector<std::string> vocabulary;
  Grammar grammar;
  Preparation preparation;
  Calibration calibration;
};

FormulaReader::FormulaReader(const Backend& backend, const ModelFile& file)
    : model_(std::make_unique<Model>(backend, file)) {}

FormulaReader::~FormulaReader() = default;

FormulaResult FormulaReader::read(Context& context, const Image& image,
                                  const FormulaOptions& options) const {
  if (options.readings < 1 || options.readings > kMostReadings) {
    throw std::runtime_error("readings must be from 1 to " + std::to_string(kMostReadings));
  }
  Vote vote;
  for (const double zoom : std::span(kZooms).first(options.readings)) {
    const std::optional<Image> input = model_->prepare(image, options.raw, zoom);
    if (!input) return {"", {}, 1};
    model_->read(context, *input, options, vote);
    const bool zooms = !options.raw && model_->preparation.glyph_height != 0;
    if (!zooms || vote.is_settled() || input->width * input->height > kMostPixelsReadAgain) break;
  }

  FormulaResult result;
  for (const int token : vote.winner().tokens) result.tokens.push_back(model_->vocabulary[token]);
  result.latex = tidy_latex(result.tokens);
  result.confidence = model_->confidence(vote);
  return result;
}

HvtTrace FormulaReader::trace(Context& context, const Image& image, bool raw, int steps) const {
  const std::optional<Image> input = model_->prepare(image, raw);
  if (!input) throw std::runtime_error("the image has no ink, so there is nothing to trace");
  return model_->network.trace(context, *input, steps);
}

}  // namespace recto
