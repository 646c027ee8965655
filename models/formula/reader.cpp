#include "recto/models/formula/reader.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <stdexcept>

#include "recto/io/resample.h"
#include "recto/models/field.h"
#include "recto/models/formula/grammar.h"
#include "recto/models/formula/numbers.h"
#include "recto/models/formula/padding.h"
#include "recto/models/formula/pieces.h"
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
constexpr std::array<double, kMostReadings - 1> kZooms{1.15, 0.9};
// Enlarged, this is still within the limit on an image's size.
constexpr int kMostPixelsReadAgain = 1 << 18;
// Above this a formula is left whole, since its pieces lose their alignment.
constexpr float kHopelessCertainty = 0.02F;
// The most confidence in a faint formula, or in there being none on a ground that is not even.
constexpr float kFaintConfidence = 0.45F;

struct Preparation {
  double glyph_height = 0;  // or zero, to pad alone
  PadPreparation padding{};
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
  return {.padding = PadPreparation::read(settings)};
}

Calibration read_calibration(const Field& header) {
  if (!header.has("calibration")) return {};
  const Field settings = header["calibration"];
  return {static_cast<float>(settings["slope"].real(0, 100)),
          static_cast<float>(settings["bias"].real(-100, 100))};
}

}  // namespace

void FormulaOptions::check() const {
  const auto check_range = [](const std::string& name, int value, int most) {
    if (value < 1 || value > most) {
      throw std::invalid_argument(name + " must be from 1 to " + std::to_string(most));
    }
  };
  check_range("beam", beam, kBeamWidthLimit);
  check_range("max_tokens", max_tokens, INT_MAX);
  check_range("readings", readings, kMostReadings);
}

struct FormulaReader::Model {
  Model(const Backend& backend, const ModelFile& file)
      : network(file, backend),
        vocabulary(Field::header(file, "formula")["vocabulary"].strings(1, INT_MAX)),
        grammar(vocabulary),
        preparation(read_preparation(Field::header(file, "formula")["preparation"])),
        calibration(read_calibration(Field::header(file, "formula"))) {}

  bool scales(bool raw) const { return !raw && preparation.glyph_height > 0; }

  // Empty if the image has no ink.
  std::optional<Image> prepare(const Image& image, bool raw) const {
    if (!scales(raw)) {
      Image padded = raw ? pad_formula(image, 1) : preparation.padding(image);
      return is_blank(image) ? std::nullopt : std::optional(std::move(padded));
    }
    std::optional<PreparedFormula> prepared = prepare_formula(image, preparation.glyph_height);
    return prepared ? std::optional(std::move(prepared->image)) : std::nullopt;
  }

  void search(Context& context, const Image& input, const FormulaOptions& options,
              Vote& vote) const {
    const int room = kSpareTokens + input.width * input.height / kPixelsPerToken;
    const int limit = std::min({options.max_tokens, room, kTokenLimit - 1});
    vote.add(network.read(context, input, {options.beam, limit + 1}, grammar.start().get()), limit);
  }

  // Empty if the image has no ink.
  std::optional<Reading> read_once(Context& context, const Image& image,
                                   const FormulaOptions& options) const {
    const std::optional<Image> input = prepare(image, options.raw);
    if (!input) return std::nullopt;
    Vote vote(vocabulary);
    search(context, *input, options, vote);
    return vote.winner();
  }

  Reading read_until_sure(Context& context, const FoundFormula& found,
                          const FormulaOptions& options, bool may_cut) const {
    const Image input = found.scaled_to(preparation.glyph_height).image;
    Vote vote(vocabulary);
    search(context, input, options, vote);
    Reading first = vote.winner();
    if (vote.is_settled() || options.readings == 1) return first;

    if (may_cut && first.certainty < kHopelessCertainty) {
      std::optional<Reading> joined = read_in_pieces(context, input, options, first);
      if (joined) return *joined;
    }
    if (input.box().area() > kMostPixelsReadAgain) return first;
    for (const double zoom : std::span(kZooms).first(options.readings - 1)) {
      search(context, found.scaled_to(zoom * preparation.glyph_height).image, options, vote);
      if (vote.is_settled()) break;
    }
    return vote.winner();
  }

  // Empty unless that gives a likelier formula than `whole`.
  std::optional<Reading> read_in_pieces(Context& context, const Image& input,
                                        const FormulaOptions& options, const Reading& whole) const {
    const std::vector<Piece> pieces = cut_into_pieces(input, preparation.glyph_height);
    if (pieces.size() < 2) return std::nullopt;
    std::vector<Reading> parts;
    float certainty = 1;
    for (const Piece& piece : pieces) {
      const std::optional<FoundFormula> found = find_formula(crop(input, piece.box));
      parts.push_back(found ? read_until_sure(context, *found, options, false)
                            : Reading{{}, {}, 1});
      certainty *= parts.back().certainty;
      if (certainty <= whole.certainty) return std::nullopt;
    }
    Reading joined = join_pieces(pieces, parts);
    if (std::ssize(joined.tokens) > options.max_tokens) return std::nullopt;
    return joined;
  }

  FormulaResult result_of(Reading reading) const {
    const std::string number = take_numbers(reading);
    const float certainty = std::min(reading.certainty, 1 - 1e-6F);
    float confidence = 0;
    if (certainty > std::numeric_limits<float>::min()) {
      const float log_odds = math::log(certainty) - math::log(1 - certainty);
      confidence = math::sigmoid(calibration.slope * log_odds + calibration.bias);
    }
    return {tidy_latex(reading.tokens), reading.tokens, confidence, number, reading.certainties};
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
  options.check();
  if (!model_->scales(options.raw)) {
    std::optional<Reading> reading = model_->read_once(context, image, options);
    if (reading) return model_->result_of(std::move(*reading));
  } else if (const std::optional<FoundFormula> found = find_formula(image)) {
    FormulaResult result =
        model_->result_of(model_->read_until_sure(context, *found, options, true));
    if (found->is_faint) result.confidence = std::min(result.confidence, kFaintConfidence);
    return result;
  }
  return {"", {}, is_uniform(image) ? 1 : kFaintConfidence};
}

HvtTrace FormulaReader::trace(Context& context, const Image& image, bool raw, int steps) const {
  const std::optional<Image> input = model_->prepare(image, raw);
  if (!input) throw std::runtime_error("the image has no ink, so there is nothing to trace");
  return model_->network.trace(context, *input, steps);
}

}  // namespace recto
