#include "recto/models/layout/convnext.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "recto/models/field.h"

namespace recto {
namespace {

constexpr int kColours = 3;
constexpr int kExpansion = 4;
constexpr int kStageLimit = 8;
constexpr int kClassLimit = 1 << 16;

Convolution load_patches(const Weights& weights, int inputs, int outputs, int size) {
  const Window window{.kernel = {size, size}, .stride = {size, size}};
  return {weights.backend(), FilterWeights::convolution(weights, {inputs, outputs, window})};
}

}  // namespace

ConvNextArchitecture read_convnext_architecture(const ModelFile& file) {
  const Field header = Field::header(file, "layout");
  ConvNextArchitecture sizes;
  for (const Field& depth : header["architecture"]["depths"].list(1, kStageLimit)) {
    sizes.depths.push_back(depth.number(0, kDepthLimit));
  }
  const auto stages = static_cast<int>(sizes.depths.size());
  for (const Field& width : header["architecture"]["widths"].list(stages, stages)) {
    sizes.widths.push_back(width.number(1, kWidthLimit / kExpansion));
  }
  sizes.classes = header["labels"].length(1, kClassLimit);
  return sizes;
}

// The block's scale for each channel, gamma, is folded into the linear layer before it.
ConvNext::Block::Block(const Weights& weights, int width)
    : depthwise_(weights["conv_dw"], width),
      norm_(weights["norm"], width),
      mlp_(load_linear(weights["mlp"]["fc1"], width, kExpansion * width),
           {weights.backend(),
            FilterWeights::linear(weights["mlp"]["fc2"], kExpansion * width, width)
                .scaled(weights.read("gamma", {width}))}) {}

void ConvNext::Block::operator()(Context& context, const Tensor& map) const {
  mlp_(context, norm_(context, depthwise_(context, map)), add_to(map));
}

ConvNext::Stage::Stage(const Weights& model, const ConvNextArchitecture& architecture, int index)
    : is_stem_(index == 0),
      shrink_(is_stem_
                  ? load_patches(model["stem"][0], kColours, architecture.widths[0], 4)
                  : load_patches(model["stages"][index]["downsample"][1],
                                 architecture.widths[index - 1], architecture.widths[index], 2)),
      norm_(is_stem_ ? model["stem"][1] : model["stages"][index]["downsample"][0],
            architecture.widths[std::max(index - 1, 0)]) {
  for (int block = 0; block < architecture.depths[index]; ++block) {
    blocks_.emplace_back(model["stages"][index]["blocks"][block], architecture.widths[index]);
  }
}

Temporary ConvNext::Stage::operator()(Context& context, const Tensor& input) const {
  Temporary map =
      is_stem_ ? norm_(context, shrink_(context, input)) : shrink_(context, norm_(context, input));
  for (const Block& block : blocks_) block(context, map);
  return map;
}

ConvNext::ConvNext(const ModelFile& file, const Backend& backend)
    : ConvNext(read_convnext_architecture(file), weights_in(file), backend) {}

ConvNext::ConvNext(const ConvNextArchitecture& architecture, const WeightSource& source,
                   const Backend& backend)
    : ConvNext(architecture, Weights(source, backend)) {}

ConvNext::ConvNext(const ConvNextArchitecture& architecture, const Weights& weights)
    : norm_(weights["head"]["norm"], architecture.widths.back()),
      head_(load_linear(weights["head"]["fc"], architecture.widths.back(), architecture.classes)) {
  for (int index = 0; index < std::ssize(architecture.depths); ++index) {
    stages_.emplace_back(weights, architecture, index);
  }
}

ConvNextOutput ConvNext::operator()(Context& context, const Array& input) const {
  if (input.shape.size() != 3 || input.shape[2] != kColours) {
    throw std::invalid_argument("ConvNeXt takes [height, width, 3], not " +
                                format_shape(input.shape));
  }
  ConvNextOutput output;
  context.team().stand_by([&] {
    Temporary map = context.upload({input.shape[0], input.shape[1], kColours}, input.values);
    context.show("input", map);
    for (const Stage& stage : stages_) {
      map = stage(context, map);
      context.show("map", map);
    }
    const Temporary features = norm_(context, mean_pool(context, map));
    const Temporary logits = head_(context, features);
    context.show("logits", logits);
    output = {context.download(features, {features.channels}),
              context.download(logits, {logits.channels}),
              context.download(softmax(context, logits), {logits.channels})};
  });
  if (!std::ranges::all_of(output.logits.values, [](float x) { return std::isfinite(x); })) {
    throw std::runtime_error("the model's weights give scores that are not numbers");
  }
  return output;
}

}  // namespace recto
