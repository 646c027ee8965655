// Whole networks with random weights: those of the two papers, and those of the shipped sizes.
#include <array>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "recto/bench/cases.h"
#include "recto/models/formula/decoder.h"
#include "recto/models/formula/encoder.h"
#include "recto/models/layout/convnext.h"

namespace recto::bench {
namespace {

HvtArchitecture paper_hvt() {
  return {.backbone = paper_backbone(512),
          .patch = {2, 2},
          .width = 256,
          .depth = 6,
          .heads = 8,
          .mlp_width = 1024,
          .decoder = {.vocabulary = 500,
                      .embedding = 256,
                      .hidden = 256,
                      .attention = 256,
                      .location_channels = 128,
                      .location_taps = 5}};
}

HvtArchitecture compact_hvt() {
  using enum BackboneLayer::Type;
  const Window halve{{3, 3}, {2, 2}, {1, 1}};
  return {.backbone = {{kConv, 32, halve},
                       {kConv, 64, halve},
                       {kBlock, 64},
                       {kConv, 160, halve},
                       {kBlock, 160}},
          .patch = {2, 1},
          .width = 192,
          .depth = 4,
          .heads = 6,
          .mlp_width = 576,
          .decoder = {.vocabulary = 600,
                      .embedding = 96,
                      .hidden = 320,
                      .attention = 96,
                      .location_channels = 16,
                      .location_taps = 5}};
}

ConvNextArchitecture tiny() {
  return {{3, 3, 9, 3}, {96, 192, 384, 768}, 9};
}

ConvNextArchitecture atto() {
  return {{2, 2, 6, 2}, {40, 80, 160, 320}, 9};
}

void check_image_size(Sizes s) {
  if (1.0 * s[0] * s[1] > 1 << 24) throw std::runtime_error("the shape is too large");
}

template <HvtArchitecture (*kArchitecture)()>
Step encoder(Trial& trial, Sizes s) {
  check_image_size(s);
  const auto network =
      std::make_shared<HvtEncoder>(Weights(random_weights, trial.backend()), kArchitecture());
  Image image = Image::filled(s[1], s[0], 0);
  for (std::uint8_t& pixel : image.pixels) pixel = static_cast<int>(128 + trial.random().next(127));
  return [=, &context = trial.context(), &output = trial.host_output()] {
    const Temporary encoded = network->encode(context, network->features(context, image));
    output = context.download(encoded, {encoded.rows(), encoded.channels}).values;
  };
}

// The dearest case of beam search: the beam stays full, and no two hypotheses share a parent. The
// tokens are fixed, so that a near tie cannot send the reference another way.
template <HvtArchitecture (*kArchitecture)()>
Step decoder(Trial& trial, Sizes s) {
  const HvtArchitecture architecture = kArchitecture();
  const int steps = s[1];
  const int beams = s[2];
  if (beams > kBeamWidthLimit) throw std::runtime_error("the beam is too wide");
  const auto network =
      std::make_shared<HvtDecoder>(Weights(random_weights, trial.backend()), architecture);
  const Tensor encoded = trial.input(Shape::matrix(1 + s[0], architecture.width));
  return [=, &context = trial.context(), &output = trial.host_output()] {
    HvtDecoder::Run run(*network, context, encoded);
    const std::vector<std::uint8_t> allowed(beams * run.vocabulary_size(), 1);
    std::vector<Choice> choices(beams * beams);
    std::vector<int> parents(beams, 0);
    std::vector<int> tokens(beams);
    for (int step = 0; step < steps; ++step) {
      std::iota(tokens.begin(), tokens.end(), step % 200);
      run.advance(parents, tokens);
      run.choose(allowed, choices);
      std::iota(parents.rbegin(), parents.rend(), 0);
    }
    output = context.download(run.logits(), {beams, run.vocabulary_size()}).values;
  };
}

template <ConvNextArchitecture (*kArchitecture)()>
Step convnext(Trial& trial, Sizes s) {
  check_image_size(s);
  const auto network = std::make_shared<ConvNext>(kArchitecture(), random_weights, trial.backend());
  const Array input{{s[0], s[1], 3}, trial.random().values(std::size_t{3} * s[0] * s[1], 1)};
  return [=, &context = trial.context(), &output = trial.host_output()] {
    output = (*network)(context, input).features.values;
  };
}

constexpr std::array kOperations = std::to_array<Operation>({
    {"compact_encoder", "HEIGHTxWIDTH", encoder<compact_hvt>},
    {"compact_decoder", "PATCHESxSTEPSxBEAMS", decoder<compact_hvt>},
    {"convnext_atto", "HEIGHTxWIDTH", convnext<atto>},
    {"paper_encoder", "HEIGHTxWIDTH", encoder<paper_hvt>},
    {"paper_decoder", "PATCHESxSTEPSxBEAMS", decoder<paper_hvt>},
    {"convnext_tiny", "HEIGHTxWIDTH", convnext<tiny>},
});

}  // namespace

std::span<const Operation> network_operations() {
  return kOperations;
}

}  // namespace recto::bench
