#include "recto/models/formula/hvt_architecture.h"

#include <algorithm>
#include <string>

#include <nlohmann/json.hpp>

#include "recto/models/field.h"

namespace recto {
namespace {

using Type = BackboneLayer::Type;

constexpr int kKernelLimit = 16;
constexpr int kTapLimit = 255;
constexpr int kPositionLimit = 1 << 24;
// The decoder makes a table of vocabulary x hidden x 4 floats, which a small file could make vast.
constexpr int kTableLimit = 1 << 26;

std::vector<std::string> type_names() {
  return {"conv", "block", "max_pool"};
}

Window read_window(const Field& layer) {
  const Window window{layer["kernel"].extent(1, kKernelLimit),
                      layer["stride"].extent(1, kKernelLimit),
                      layer["padding"].extent(0, kKernelLimit)};
  if (2 * window.padding.height > window.kernel.height ||
      2 * window.padding.width > window.kernel.width) {
    layer["padding"].must("be at most half the kernel");
  }
  return window;
}

BackboneLayer read_layer(const Field& field) {
  BackboneLayer layer{static_cast<Type>(field["type"].choice(type_names()))};
  if (layer.type != Type::kMaxPool) layer.channels = field["channels"].number(1, kWidthLimit);
  if (layer.type != Type::kBlock) layer.window = read_window(field);
  return layer;
}

DecoderSizes read_decoder(const Field& field, const Field& vocabulary) {
  DecoderSizes sizes{.embedding = field["embedding"].number(1, kWidthLimit),
                     .hidden = field["hidden"].number(1, kWidthLimit),
                     .attention = field["attention"].number(1, kWidthLimit),
                     .location_channels = field["location_channels"].number(1, kWidthLimit),
                     .location_taps = field["location_taps"].number(1, kTapLimit)};
  if (sizes.location_taps % 2 == 0) field["location_taps"].must("be odd");
  sizes.vocabulary = vocabulary.length(3, std::min(kTableLimit / sizes.hidden, 1 << 20));
  return sizes;
}

nlohmann::json pair(Extent extent) {
  return {extent.height, extent.width};
}

}  // namespace

HvtArchitecture read_hvt_architecture(const ModelFile& file) {
  const Field header = Field::header(file, "formula");
  const Field field = header["architecture"];
  HvtArchitecture sizes;
  for (const Field& layer : field["backbone"].list(1, kDepthLimit)) {
    sizes.backbone.push_back(read_layer(layer));
  }
  sizes.patch = field["patch"].extent(1, kKernelLimit);
  sizes.width = field["width"].number(1, kWidthLimit);
  sizes.depth = field["depth"].number(0, kDepthLimit);
  sizes.heads = field["heads"].number(1, sizes.width);
  if (sizes.width % sizes.heads != 0) field["heads"].must("divide the width");
  sizes.mlp_width = field["mlp_width"].number(1, kWidthLimit);
  sizes.decoder = read_decoder(field["decoder"], header["vocabulary"]);

  if (field["positions"].choice({"grid", "table"}) == 0) {
    if (sizes.width % 4 != 0) field["width"].must("be a multiple of 4 for grid positions");
    if (field.has("position_scale")) {
      sizes.position_scale = static_cast<float>(field["position_scale"].real(0, 100));
    }
  } else {
    const Extents& table = file.shape("positions");
    if (table.size() != 2 || table[0] < 2 || table[0] > kPositionLimit) {
      field["positions"].must("be a table with a row for [CLS] and for each patch");
    }
    sizes.position_rows = table[0];
  }
  return sizes;
}

nlohmann::json describe(const HvtArchitecture& architecture) {
  nlohmann::json backbone = nlohmann::json::array();
  for (const BackboneLayer& layer : architecture.backbone) {
    nlohmann::json& entry = backbone.emplace_back();
    entry["type"] = type_names()[static_cast<int>(layer.type)];
    if (layer.type != Type::kMaxPool) entry["channels"] = layer.channels;
    if (layer.type == Type::kBlock) continue;
    entry["kernel"] = pair(layer.window.kernel);
    entry["stride"] = pair(layer.window.stride);
    entry["padding"] = pair(layer.window.padding);
  }
  const DecoderSizes& decoder = architecture.decoder;
  return {{"backbone", backbone},
          {"patch", pair(architecture.patch)},
          {"width", architecture.width},
          {"depth", architecture.depth},
          {"heads", architecture.heads},
          {"mlp_width", architecture.mlp_width},
          {"positions", architecture.position_rows > 0 ? "table" : "grid"},
          {"position_scale", architecture.position_scale},
          {"decoder",
           {{"embedding", decoder.embedding},
            {"hidden", decoder.hidden},
            {"attention", decoder.attention},
            {"location_channels", decoder.location_channels},
            {"location_taps", decoder.location_taps}}}};
}

std::vector<BackboneLayer> paper_backbone(int channels) {
  const Window halve{{2, 2}, {2, 2}, {0, 0}};
  const Window halve_height{{2, 2}, {2, 1}, {0, 1}};

  std::vector<BackboneLayer> layers;
  const auto conv = [&](int width, Window window) {
    layers.push_back({Type::kConv, width, window});
  };
  const auto blocks = [&](int count, int width) {
    layers.insert(layers.end(), count, {Type::kBlock, width});
  };
  const auto pool = [&](Window window) { layers.push_back({Type::kMaxPool, 0, window}); };

  conv(channels / 16, kSameSize3x3);
  conv(channels / 8, kSameSize3x3);
  pool(halve);
  blocks(1, channels / 4);
  conv(channels / 4, kSameSize3x3);
  pool(halve);
  blocks(2, channels / 2);
  conv(channels / 2, kSameSize3x3);
  pool(halve_height);
  blocks(5, channels);
  conv(channels, kSameSize3x3);
  blocks(3, channels);
  conv(channels, halve_height);
  conv(channels, {{2, 2}, {1, 1}, {0, 0}});
  return layers;
}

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

}  // namespace recto
