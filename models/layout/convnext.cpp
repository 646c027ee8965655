#include "recto/models/layout/convnext.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "recto/models/field.h"

namespace recto {
namespace {

constexpr int kColours = 3;
constexpr int kStageLimit = 8;
constexpr int kClassLimit = 1 << 16;

Batch upload(Context& context, std::span<const Array> inputs) {
  for (const Array& input : inputs) {
    if (input.shape.size() != 3 || input.shape[2] != kColours) {
      throw std::invalid_argument("ConvNeXt takes [height, width, 3], not " +
                                  format_shape(input.shape));
    }
  }
  Batch batch = context.take_batch(inputs.size(), [&](std::size_t i) {
    return Shape{inputs[i].shape[0], inputs[i].shape[1], kColours};
  });
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    context.backend().upload(inputs[i].values, batch[i]);
  }
  return batch;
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
    sizes.widths.push_back(width.number(1, kWidthLimit / kConvNextExpansion));
  }
  sizes.classes = header["labels"].length(1, kClassLimit);
  return sizes;
}

ConvNext::ConvNext(const ModelFile& file, const Backend& backend)
    : ConvNext(read_convnext_architecture(file), weights_in(file), backend) {}

ConvNext::ConvNext(const ConvNextArchitecture& architecture, const WeightSource& source,
                   const Backend& backend)
    : ConvNext(architecture, Weights(source, backend)) {}

ConvNext::ConvNext(const ConvNextArchitecture& architecture, const Weights& weights)
    : norm_(weights[kHeadNorm], architecture.widths.back()),
      head_(weights[kHeadLinear], architecture.widths.back(), architecture.classes) {
  for (const auto& layers : convnext_stages(architecture.depths, architecture.widths)) {
    stages_.emplace_back(weights, layers);
  }
}

std::vector<ConvNextOutput> ConvNext::operator()(Context& context,
                                                 std::span<const Array> inputs) const {
  std::vector<ConvNextOutput> outputs(inputs.size());
  if (inputs.empty()) return outputs;
  context.team().stand_by([&] {
    context.begin_passes(inputs.size());
    Batch map = upload(context, inputs);
    context.show("input", map.images());
    for (const ConvNextStage& stage : stages_) {
      map = stage(context, map);
      context.show("map", map.images());
    }
    const Batch features = norm_(context, mean_pool(context, map));
    const Batch logits = head_(context, features);
    context.show("features", features.images());
    context.show("logits", logits.images());
    if (!std::ranges::all_of(context.download(logits), [](float x) { return std::isfinite(x); })) {
      throw std::runtime_error("the model's weights give scores that are not numbers");
    }
    const Batch probabilities = softmax(context, logits);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      outputs[i] = {context.download(features[i]), context.download(probabilities[i])};
    }
  });
  return outputs;
}

}  // namespace recto
