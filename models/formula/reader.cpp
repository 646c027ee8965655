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
#include "recto/models/formula/hvt.h"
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
// Above these a formula is left whole. Several lines lose their alignment in pieces, and one does
// not.
constexpr float kHopelessCertainty = 0.02F;
constexpr float kDoubtfulCertainty = 0.5F;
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

// One image, from its preparation to its final reading.
struct Attempt {
  std::optional<FoundFormula> found;  // unless the image is taken as it is
  std::optional<Image> input;         // unless it has no ink
  Vote vote;
  Reading reading{{}, {}, 1};
  bool is_final = !input;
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
  check_range("beam", beam, kBeamWidthLimit);
  check_range("max_tokens", max_tokens, INT_MAX);
  check_range("readings", readings, kMostReadings);
}

struct FormulaReader::Impl {
  Impl(const Backend& backend, const ModelFile& file)
      : network(file, backend),
        vocabulary(Field::header(file, "formula")["vocabulary"].strings(1, INT_MAX)),
        grammar(vocabulary),
        preparation(read_preparation(Field::header(file, "formula")["preparation"])),
        calibration(read_calibration(Field::header(file, "formula"))) {}

  Attempt prepare(const Image& image, bool raw) const {
    if (raw || preparation.glyph_height == 0) {
      Image padded = raw ? pad_formula(image, 1) : preparation.padding(image);
      return {
          {}, is_blank(image) ? std::nullopt : std::optional(std::move(padded)), Vote(vocabulary)};
    }
    std::optional<FoundFormula> found = find_formula(image);
    std::optional<Image> input;
    if (found) input = found->scaled_to(preparation.glyph_height).image;
    return {std::move(found), std::move(input), Vote(vocabulary)};
  }

  // Reads those that are not final, as one batch.
  void search(Context& context, std::span<Attempt> attempts, double zoom,
              const FormulaOptions& options) const {
    std::vector<Image> inputs;
    std::vector<BeamOptions> beams;
    for (const Attempt& attempt : attempts) {
      if (attempt.is_final) continue;
      const Image& input = inputs.emplace_back(
          zoom == 1 ? attempt.input.value()
                    : attempt.found.value().scaled_to(zoom * preparation.glyph_height).image);
      const int room = kSpareTokens + input.width * input.height / kPixelsPerToken;
      beams.push_back({options.beam, 1 + std::min({options.max_tokens, room, kTokenLimit - 1})});
    }
    if (inputs.empty()) return;
    auto found = network.read(context, inputs, beams, grammar.start().get());
    std::size_t next = 0;
    for (Attempt& attempt : attempts) {
      if (attempt.is_final) continue;
      attempt.vote.add(std::move(found[next]), beams[next].max_tokens - 1);
      attempt.reading = attempt.vote.winner();
      attempt.is_final = attempt.vote.is_settled() || !attempt.found;
      ++next;
    }
  }

  void read_until_sure(Context& context, std::span<Attempt> attempts, const FormulaOptions& options,
                       bool may_cut) const {
    search(context, attempts, 1, options);
    if (options.readings == 1) return;
    for (Attempt& attempt : attempts) {
      if (attempt.is_final) continue;
      const bool is_doubtful = may_cut && attempt.reading.certainty < kDoubtfulCertainty;
      attempt.is_final = (is_doubtful && read_in_pieces(context, attempt, options)) ||
                         attempt.input.value().box().area() > kMostPixelsReadAgain;
    }
    for (const double zoom : std::span(kZooms).first(options.readings - 1)) {
      search(context, attempts, zoom, options);
    }
  }

  // Whether that gave a likelier formula, which then is the reading.
  bool read_in_pieces(Context& context, Attempt& whole, const FormulaOptions& options) const {
    const Image& input = whole.input.value();
    const std::vector<Piece> pieces = cut_into_pieces(input, preparation.glyph_height);
    if (pieces.size() < 2) return false;
    if (has_lines(pieces) && whole.reading.certainty >= kHopelessCertainty) return false;
    std::vector<Reading> parts;
    float certainty = 1;
    // One at a time, since what is no formula fails at its first pieces.
    for (const Piece& piece : pieces) {
      std::array part{prepare(crop(input, piece.box), false)};
      read_until_sure(context, part, options, false);
      certainty *= parts.emplace_back(std::move(part.front().reading)).certainty;
      if (certainty <= whole.reading.certainty) return false;
    }
    Reading joined = join_pieces(pieces, parts);
    if (std::ssize(joined.tokens) > options.max_tokens) return false;
    whole.reading = std::move(joined);
    return true;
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
    : impl_(std::make_unique<Impl>(backend, file)) {}

FormulaReader::~FormulaReader() = default;

std::vector<FormulaResult> FormulaReader::read(Context& context, std::span<const Image> images,
                                               const Options& options) const {
  options.check();
  std::vector<Attempt> attempts;
  for (const Image& image : images) attempts.push_back(impl_->prepare(image, options.raw));
  impl_->read_until_sure(context, attempts, options, true);

  std::vector<FormulaResult> results;
  for (Attempt& attempt : attempts) {
    if (!attempt.input) {
      results.push_back({"", {}, is_uniform(images[results.size()]) ? 1 : kFaintConfidence});
      continue;
    }
    for (const Hypothesis& source : attempt.reading.sources) {
      context.show_values(source.pass, "result", source.tokens);
      context.show_values(source.pass, "result rows", source.rows);
    }
    FormulaResult& result = results.emplace_back(impl_->result_of(std::move(attempt.reading)));
    if (attempt.found && attempt.found->is_faint) {
      result.confidence = std::min(result.confidence, kFaintConfidence);
    }
  }
  return results;
}

Object FormulaReader::describe(const Result& result) const {
  Object members{{"latex", result.latex},
                 {"tokens", List(result.tokens.begin(), result.tokens.end())},
                 {"confidence", result.confidence}};
  if (!result.number.empty()) members.push_back({"number", result.number});
  return members;
}

Trace FormulaReader::trace(Context& context, const Image& image, const Options& options,
                           int steps) const {
  const std::optional<Image> input = impl_->prepare(image, options.raw).input;
  if (!input) throw std::runtime_error("the image has no ink, so there is nothing to trace");
  return impl_->network.trace(context, *input, steps);
}

}  // namespace recto
