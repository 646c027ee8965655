#include "recto/models/layout/import.h"

#include <cmath>
#include <stdexcept>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "recto/models/layout/convnext.h"
#include "recto/models/layout/prepare.h"
#include "recto/models/layout/timm_config.h"

namespace recto {
namespace {

// What a library calls each part of a ConvNeXt. Our own names are timm's.
struct Names {
  const char* kind;
  std::string (*shrink)(int stage);  // the stem, or the layers before a later stage
  std::string (*blocks)(int stage);
  ConvNextBlockNames block;
  const char* head_norm;
  const char* head;
};

constexpr Names kTimm{
    .kind = "timm ConvNeXt",
    .shrink = [](int stage) -> std::string {
      return stage == 0 ? "stem." : "stages." + std::to_string(stage) + ".downsample.";
    },
    .blocks = [](int stage) { return "stages." + std::to_string(stage) + ".blocks."; },
    .block = kConvNextBlock,
    .head_norm = kHeadNorm,
    .head = kHeadLinear,
};

constexpr Names kTorchvision{
    .kind = "torchvision ConvNeXt",
    .shrink = [](int stage) { return "features." + std::to_string(2 * stage) + "."; },
    .blocks = [](int stage) { return "features." + std::to_string(2 * stage + 1) + "."; },
    .block = {"block.0", "block.2", "block.3", "block.5", "layer_scale"},
    .head_norm = "classifier.0",
    .head = "classifier.2",
};

std::string block_name(const Names& names, int stage, int block) {
  return names.blocks(stage) + std::to_string(block) + ".";
}

void move_block(Checkpoint& checkpoint, const Names& names, int stage, int block) {
  const std::string from = block_name(names, stage, block);
  const std::string to = block_name(kTimm, stage, block);
  checkpoint.move_layer(from + names.block.depthwise, to + kTimm.block.depthwise);
  checkpoint.move_layer(from + names.block.norm, to + kTimm.block.norm);
  // timm's smallest models keep their linear layers as 1x1 convolutions.
  checkpoint.move_layer(from + names.block.expand, to + kTimm.block.expand, 2);
  checkpoint.move_layer(from + names.block.contract, to + kTimm.block.contract, 2);
  checkpoint.move(from + names.block.scale, to + kTimm.block.scale, 1);
}

ConvNextArchitecture move_network(Checkpoint& checkpoint, const Names& names) {
  ConvNextArchitecture sizes;
  for (int stage = 0; stage == 0 || checkpoint.has(names.shrink(stage) + "0.weight"); ++stage) {
    sizes.widths.push_back(checkpoint.extent(names.shrink(stage) + "1.weight", 0));
    for (const char* layer : {"0", "1"}) {
      checkpoint.move_layer(names.shrink(stage) + layer, kTimm.shrink(stage) + layer);
    }
    int& depth = sizes.depths.emplace_back();
    while (checkpoint.has(block_name(names, stage, depth) + names.block.norm + ".weight")) {
      move_block(checkpoint, names, stage, depth++);
    }
  }
  sizes.classes = checkpoint.extent(std::string(names.head) + ".weight", 0);
  checkpoint.move_layer(names.head_norm, kTimm.head_norm);
  checkpoint.move_layer(names.head, kTimm.head);
  return sizes;
}

// A norm with `epsilon` gives for x what ours gives for x sqrt(ours / epsilon). So the input of
// every norm is scaled by that, which takes the stem's convolution and the residual stream.
void fold_epsilon(Checkpoint& checkpoint, const ConvNextArchitecture& sizes, float epsilon) {
  const float factor = std::sqrt(kLayerNormEpsilon / epsilon);
  const auto scale_layer = [&](const std::string& name) {
    checkpoint.scale(name + ".weight", factor);
    checkpoint.scale(name + ".bias", factor);
  };
  scale_layer(kTimm.shrink(0) + "0");
  for (int stage = 0; stage < std::ssize(sizes.depths); ++stage) {
    scale_layer(kTimm.shrink(stage) + "1");
    for (int block = 0; block < sizes.depths[stage]; ++block) {
      checkpoint.scale(block_name(kTimm, stage, block) + kTimm.block.depthwise + ".bias", factor);
      checkpoint.scale(block_name(kTimm, stage, block) + kTimm.block.scale, factor);
    }
  }
}

std::vector<std::string> class_names(const std::filesystem::path& file, const TimmConfig& config,
                                     int count) {
  if (!file.empty()) return read_names(file, count);
  if (std::ssize(config.labels) == count) return config.labels;
  if (!config.labels.empty()) {
    throw std::runtime_error("the config names " + std::to_string(config.labels.size()) +
                             " classes, where the checkpoint has " + std::to_string(count));
  }
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = std::to_string(i);
  return names;
}

nlohmann::json preparation_of(const TimmConfig& config, bool binarises) {
  nlohmann::json preparation{{"method", binarises ? "otsu" : "photo"},
                             {"size", {config.size.height, config.size.width}},
                             {"mean", config.mean},
                             {"std", config.deviation}};
  if (!binarises) preparation.update({{"crop", config.crop}, {"squash", config.squashes}});
  return preparation;
}

}  // namespace

ImportedModel import_convnext(const std::filesystem::path& checkpoint,
                              const ConvNextImport& options) {
  std::vector<std::string> assumptions;
  const TimmConfig config = read_timm_config(options.config, !options.binarises, assumptions);
  const Names& names = options.source == ConvNextSource::kTimm ? kTimm : kTorchvision;
  Checkpoint tensors(checkpoint, names.kind);
  const ConvNextArchitecture sizes = move_network(tensors, names);
  fold_epsilon(tensors, sizes, config.epsilon);
  const nlohmann::json header = {
      {"task", "layout"},
      {"architecture", {{"depths", sizes.depths}, {"widths", sizes.widths}}},
      {"preparation", preparation_of(config, options.binarises)},
      {"labels", class_names(options.labels, config, sizes.classes)}};
  return tensors.finish(header, assumptions, options.storage,
                        [](const ModelFile& file, const Backend& backend) {
                          const ConvNext trial(file, backend);
                          PagePreparation::read(Field::header(file, "layout")["preparation"]);
                        });
}

}  // namespace recto
