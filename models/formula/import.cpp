#include "recto/models/formula/import.h"

#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "recto/models/formula/doc2tex_config.h"
#include "recto/models/formula/hvt.h"

namespace recto {
namespace {

using Renames = std::initializer_list<std::pair<const char*, const char*>>;

const char* const kEncoder = "seqmodeler.SequenceModeling.";
const char* const kDecoder = "predicter.Prediction.";

void move_convolution(Checkpoint& checkpoint, const std::string& conv, const std::string& norm,
                      const std::string& to) {
  checkpoint.move(conv + ".weight", to + ".conv.weight");
  checkpoint.move_layer(norm, to + ".norm");
  checkpoint.move(norm + ".running_mean", to + ".norm.running_mean");
  checkpoint.move(norm + ".running_var", to + ".norm.running_var");
}

void move_block(Checkpoint& checkpoint, const std::string& from, const std::string& to) {
  move_convolution(checkpoint, from + ".conv1", from + ".bn1", to + ".first");
  move_convolution(checkpoint, from + ".conv2", from + ".bn2", to + ".second");
  if (checkpoint.has(from + ".downsample.0.weight")) {
    move_convolution(checkpoint, from + ".downsample.0", from + ".downsample.1", to + ".shortcut");
  }
}

std::vector<BackboneLayer> move_backbone(Checkpoint& checkpoint) {
  // The authors' names for the layers of paper_backbone(), in order and without the poolings.
  constexpr const char* kNames[] = {"0_1", "0_2", "1.0", "1", "2.0", "2.1", "2",   "3.0", "3.1",
                                    "3.2", "3.3", "3.4", "3", "4.0", "4.1", "4.2", "4_1", "4_2"};
  const std::string net = std::string(kEncoder) + "patch_embed.backbone.ConvNet.";
  std::vector<BackboneLayer> layers = paper_backbone(checkpoint.extent(net + "conv4_2.weight", 0));
  const char* const* name = kNames;
  for (std::size_t index = 0; index < layers.size(); ++index) {
    const std::string to = "backbone." + std::to_string(index);
    if (layers[index].type == BackboneLayer::Type::kConv) {
      move_convolution(checkpoint, net + "conv" + *name, net + "bn" + *name, to);
      ++name;
    } else if (layers[index].type == BackboneLayer::Type::kBlock) {
      move_block(checkpoint, net + "layer" + *name++, to);
    }
  }
  return layers;
}

void move_layers(Checkpoint& checkpoint, const std::string& from, const std::string& to,
                 Renames names) {
  for (const auto& [theirs, ours] : names) checkpoint.move_layer(from + theirs, to + ours);
}

HvtArchitecture move_encoder(Checkpoint& checkpoint) {
  const std::string from = kEncoder;
  const auto block = [](int index) { return "blocks." + std::to_string(index) + "."; };
  HvtArchitecture sizes;
  sizes.backbone = move_backbone(checkpoint);
  const std::string patches = from + "patch_embed.proj.weight";
  sizes.patch = {checkpoint.extent(patches, 2), checkpoint.extent(patches, 3)};
  sizes.width = checkpoint.extent(patches, 0);
  sizes.mlp_width = checkpoint.extent(from + block(0) + "mlp.fc1.weight", 0);
  sizes.position_rows = checkpoint.extent(from + "pos_embed", 1);

  move_layers(checkpoint, from, "", {{"patch_embed.proj", "patches"}, {"norm", "norm"}});
  checkpoint.move(from + "cls_token", "cls", 1);
  checkpoint.move(from + "pos_embed", "positions", 2);
  for (; checkpoint.has(from + block(sizes.depth) + "norm1.weight"); ++sizes.depth) {
    move_layers(checkpoint, from + block(sizes.depth), block(sizes.depth),
                {{"norm1", "attention_norm"},
                 {"attn.qkv", "attention.qkv"},
                 {"attn.proj", "attention.projection"},
                 {"norm2", "mlp_norm"},
                 {"mlp.fc1", "mlp.expand"},
                 {"mlp.fc2", "mlp.contract"}});
  }
  return sizes;
}

DecoderSizes move_decoder(Checkpoint& checkpoint) {
  const std::string from = kDecoder;
  const std::string attention = from + "attention_cell.attn.";
  const DecoderSizes sizes{.vocabulary = checkpoint.extent(from + "embedding.weight", 0),
                           .embedding = checkpoint.extent(from + "embedding.weight", 1),
                           .hidden = checkpoint.extent(from + "proj_init_h.weight", 0),
                           .attention = checkpoint.extent(attention + "key_proj.weight", 0),
                           .location_channels = checkpoint.extent(attention + "loc_conv.weight", 0),
                           .location_taps = checkpoint.extent(attention + "loc_conv.weight", 2)};

  checkpoint.move(from + "embedding.weight", "decoder.embedding.weight");
  move_layers(checkpoint, from, "decoder.",
              {{"proj_init_h", "initial_hidden"},
               {"proj_init_c", "initial_cell"},
               {"attention_cell.generator", "generator"}});
  move_layers(checkpoint, attention, "decoder.attention.",
              {{"key_proj", "key"},
               {"query_proj", "query"},
               {"loc_conv", "location_filter"},
               {"loc_proj", "location"},
               {"score", "score"}});
  const std::string rnn = from + "attention_cell.rnn.";
  for (const std::string name : {"weight_ih", "weight_hh", "bias_ih", "bias_hh"}) {
    checkpoint.move(rnn + name, "decoder.lstm." + name);
  }
  return sizes;
}

}  // namespace

ImportedModel import_doc2tex(const std::filesystem::path& checkpoint, const nlohmann::json& config,
                             const std::filesystem::path& vocabulary, Storage storage) {
  Checkpoint tensors(checkpoint, "doc2tex HVT");
  HvtArchitecture architecture = move_encoder(tensors);
  architecture.decoder = move_decoder(tensors);
  std::vector<std::string> assumptions;
  const nlohmann::json preparation = apply_doc2tex_config(config, architecture, assumptions);

  std::vector<std::string> tokens = read_names(vocabulary, architecture.decoder.vocabulary - 3);
  tokens.insert(tokens.begin(), {"<start>", "<end>", "<unknown>"});
  const nlohmann::json header = {{"task", "formula"},
                                 {"architecture", describe(architecture)},
                                 {"preparation", preparation},
                                 {"vocabulary", tokens}};
  return tensors.finish(
      header, assumptions, storage,
      [](const ModelFile& file, const Backend& backend) { const Hvt trial(file, backend); });
}

}  // namespace recto
