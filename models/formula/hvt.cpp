#include "recto/models/formula/hvt.h"

#include <array>
#include <stdexcept>
#include <string>

#include "recto/models/formula/decoder.h"
#include "recto/models/formula/encoder.h"

namespace recto {
namespace {

void append_row(Array& matrix, const Context& context, const Tensor& row) {
  const std::vector<float> values = context.download(row, {row.channels}).values;
  matrix.values.insert(matrix.values.end(), values.begin(), values.end());
  matrix.shape = {static_cast<int>(matrix.values.size() / values.size()), row.channels};
}

}  // namespace

Hvt::Hvt(const ModelFile& file, const Backend& backend)
    : Hvt(read_hvt_architecture(file), weights_in(file), backend) {}

Hvt::Hvt(const HvtArchitecture& architecture, const WeightSource& source, const Backend& backend)
    : encoder_(std::make_unique<HvtEncoder>(Weights(source, backend), architecture)),
      decoder_(std::make_unique<HvtDecoder>(Weights(source, backend)["decoder"], architecture)) {}

Hvt::Hvt(Hvt&& other) noexcept = default;
Hvt::~Hvt() = default;

std::vector<Hypothesis> Hvt::read(Context& context, const Image& image, const BeamOptions& options,
                                  const Constraint* constraint) const {
  std::vector<Hypothesis> hypotheses;
  context.team().stand_by([&] {
    const Temporary encoded = encoder_->encode(context, encoder_->features(context, image));
    HvtDecoder::Run run(*decoder_, context, encoded);
    hypotheses = beam_search(run, options, constraint);
  });
  return hypotheses;
}

HvtTrace Hvt::trace(Context& context, const Image& image, int steps) const {
  if (steps < 0 || steps > kTokenLimit) {
    throw std::runtime_error("a trace has at most " + std::to_string(kTokenLimit) + " steps");
  }
  HvtTrace trace;
  context.team().stand_by([&] {
    const Temporary map = encoder_->features(context, image);
    trace.backbone = context.download(map, {map.height, map.width, map.channels});
    const Temporary encoded = encoder_->encode(context, map);
    trace.encoded = context.download(encoded, {encoded.rows(), encoded.channels});

    HvtDecoder::Run run(*decoder_, context, encoded);
    const std::vector<std::uint8_t> everything(run.vocabulary_size(), 1);
    Choice likeliest{kStartToken};
    for (int step = 0; step < (steps > 0 ? steps : BeamOptions().max_tokens); ++step) {
      run.advance(std::array{0}, std::array{likeliest.column});
      run.choose(everything, {&likeliest, 1});
      append_row(trace.logits, context, run.logits());
      append_row(trace.attention, context, run.attention());
      trace.tokens.push_back(likeliest.column);
      if (steps == 0 && likeliest.column == kEndToken) break;
    }
  });
  return trace;
}

}  // namespace recto
