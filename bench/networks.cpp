// Whole networks with random weights: those of the two papers, and those of the shipped sizes.
#include <array>
#include <memory>
#include <stdexcept>

#include "recto/bench/cases.h"
#include "recto/io/model_file.h"
#include "recto/models/formula/decoder.h"
#include "recto/models/formula/encoder.h"
#include "recto/models/layout/convnext.h"

namespace recto::bench {
namespace {

HvtArchitecture paper(const Sizes& /*sizes*/) {
  return paper_hvt();
}

HvtArchitecture compact(const Sizes& sizes) {
  return read_hvt_architecture(ModelFile::open(sizes.hvt_file));
}

ConvNextArchitecture tiny() {
  return {{3, 3, 9, 3}, {96, 192, 384, 768}, 9};
}

ConvNextArchitecture atto() {
  return {{2, 2, 6, 2}, {40, 80, 160, 320}, 9};
}

void check_image_size(const std::vector<int>& s) {
  if (1.0 * s[0] * s[1] > 1 << 24) throw std::runtime_error("the shape is too large");
}

template <HvtArchitecture (*kArchitecture)(const Sizes&)>
Step encoder(Trial& trial, const Sizes& sizes) {
  std::vector<Image> images;
  for (const std::vector<int>& s : sizes.images) {
    check_image_size(s);
    for (std::uint8_t& pixel : images.emplace_back(Image::filled(s[1], s[0], 0)).pixels) {
      pixel = static_cast<int>(128 + trial.random().next(127));
    }
  }
  const auto network =
      std::make_shared<HvtEncoder>(Weights(random_weights, trial.backend()), kArchitecture(sizes));
  return [=, &context = trial.context(), &output = trial.host_output()] {
    output = context.download((*network)(context, images));
  };
}

// The dearest case of beam search: the beam stays full, and no two hypotheses share a parent. The
// tokens are fixed, so that a near tie cannot send the reference another way.
template <HvtArchitecture (*kArchitecture)(const Sizes&)>
Step decoder(Trial& trial, const Sizes& sizes) {
  const HvtArchitecture architecture = kArchitecture(sizes);
  const int steps = sizes[1];
  const int beams = sizes[2];
  if (beams > kBeamWidthLimit) throw std::runtime_error("the beam is too wide");
  const auto network =
      std::make_shared<HvtDecoder>(Weights(random_weights, trial.backend()), architecture);
  const std::vector<Tensor> encoded = trial.input(
      sizes.shapes([&](const auto& s) { return Shape::matrix(1 + s[0], architecture.width); }));
  return [=, &context = trial.context(), &output = trial.host_output()] {
    std::vector<DecoderState> states;
    states.reserve(encoded.size());
    for (const Tensor& image : encoded) states.push_back(network->start(context, Batch(image))[0]);
    std::vector<BeamEntry> beam(beams);
    std::vector<HvtDecoder::Input> inputs;
    inputs.reserve(states.size());
    for (DecoderState& state : states) inputs.push_back({&state, beam});
    const std::vector<std::uint8_t> allowed(states.size() * beams * architecture.decoder.vocabulary,
                                            1);
    std::vector<Choice> choices(states.size() * beams * beams);
    Batch logits;
    for (int step = 0; step < steps; ++step) {
      for (int i = 0; i < beams; ++i) {
        beam[i] = {step == 0 ? 0 : beams - 1 - i,
                   (step % 200 + i) % architecture.decoder.vocabulary};
      }
      logits = network->step(context, inputs);
      context.backend().top_k(context, logits, allowed, choices);
    }
    output = context.download(logits);
  };
}

template <ConvNextArchitecture (*kArchitecture)()>
Step convnext(Trial& trial, const Sizes& sizes) {
  std::vector<Array> inputs;
  for (const std::vector<int>& s : sizes.images) {
    check_image_size(s);
    inputs.push_back({{s[0], s[1], 3}, trial.random().values(std::size_t{3} * s[0] * s[1], 1)});
  }
  const auto network = std::make_shared<ConvNext>(kArchitecture(), random_weights, trial.backend());
  return [=, &context = trial.context(), &output = trial.host_output()] {
    output.clear();
    for (const ConvNextOutput& each : (*network)(context, inputs)) {
      output.insert(output.end(), each.features.begin(), each.features.end());
    }
  };
}

constexpr std::array kOperations = std::to_array<Operation>({
    {"compact_encoder", "HEIGHTxWIDTH", encoder<compact>, 2},
    {"compact_decoder", "PATCHESxSTEPSxBEAMS", decoder<compact>, 1},
    {"convnext_atto", "HEIGHTxWIDTH", convnext<atto>, 2},
    {"paper_encoder", "HEIGHTxWIDTH", encoder<paper>, 2},
    {"paper_decoder", "PATCHESxSTEPSxBEAMS", decoder<paper>, 1},
    {"convnext_tiny", "HEIGHTxWIDTH", convnext<tiny>, 2},
});

}  // namespace

std::span<const Operation> network_operations() {
  return kOperations;
}

}  // namespace recto::bench
