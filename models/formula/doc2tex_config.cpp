#include "recto/models/formula/doc2tex_config.h"

#include <stdexcept>

#include <nlohmann/json.hpp>

#include "recto/models/field.h"
#include "recto/models/formula/padding.h"

namespace recto {
namespace {

using Json = nlohmann::json;

// doc2tex's table of positions has a row for [CLS], and one for each patch of the largest image.
bool fits_positions(const Field& largest, const HvtArchitecture& architecture) {
  const Extent size = largest.extent(kPaddingStep, kLargestPaddedSide);
  Shape map{size.height, size.width, 1};
  for (const BackboneLayer& layer : architecture.backbone) {
    if (layer.type != BackboneLayer::Type::kBlock) map = layer.window.output_shape(map, 1);
  }
  return architecture.position_rows == 1 + divide_up(map.height, architecture.patch.height) *
                                               divide_up(map.width, architecture.patch.width);
}

// The demo's file has what is "common", and a section for each of several checkpoints.
Json settings_for(const Json& config, const HvtArchitecture& architecture,
                  std::vector<std::string>& assumptions) {
  if (!config.contains("common") || !config["common"].is_object()) return config;
  Json settings = config["common"];
  std::vector<std::string> fitting;
  for (const auto& section : config.items()) {
    const Field field(section.value(), "config." + section.key());
    if (field.has("max_dimension") && fits_positions(field["max_dimension"], architecture)) {
      fitting.push_back(section.key());
    }
  }
  if (fitting.size() != 1) {
    throw std::runtime_error("the config has " + std::to_string(fitting.size()) +
                             " sections whose max_dimension fits this checkpoint, and needs one");
  }
  settings.update(config[fitting[0]]);
  assumptions.push_back("the config's section " + fitting[0] + ", whose max_dimension fits");
  return settings;
}

// These choose among networks whose checkpoints can look alike, of which we run the paper's.
void require_the_paper(const Json& settings, std::vector<std::string>& assumptions) {
  const Json required = {{"/mean", 0.5},
                         {"/std", 0.5},
                         {"/imgH", nullptr},
                         {"/rgb", false},
                         {"/SequenceModeling/name", "ViT"},
                         {"/SequenceModeling/params/fix_embed", true},
                         {"/SequenceModeling/params/patching_style", "2d"},
                         {"/Prediction/name", "Attnv2"},
                         {"/Prediction/params/attn_type", "coverage"},
                         {"/Prediction/params/seqmodel", "TFM"}};
  for (const auto& setting : required.items()) {
    const Json::json_pointer place(setting.key());
    const std::string name = setting.key().substr(1);
    if (settings.contains(place) && settings[place] != setting.value()) {
      throw std::runtime_error("the config's " + name + " is " + settings[place].dump() +
                               ", and recto runs only " + setting.value().dump());
    }
    // The tensors show whether there is colour, and a fixed height is not the usual way.
    if (!settings.contains(place) && name != "rgb" && name != "imgH") {
      assumptions.push_back(name + " " + setting.value().dump());
    }
  }
}

Json preparation_of(const Json& settings, std::vector<std::string>& assumptions) {
  const Field field(settings, "config");
  const auto is_set = [&](const char* name) {
    return field.has(name) && !settings[name].is_null();
  };
  // A config for training has no `pad`: its images come in whole steps, and are not cropped.
  Json preparation{{"method", "pad"},
                   {"multiple", field.flag("pad") || !is_set("pad") ? kPaddingStep : 1}};
  if (field.flag("pad")) preparation["crop"] = true;
  if (is_set("downsample"))
    preparation["downsample"] = field["downsample"].real(1, kMostDownsampling);
  for (const auto& [theirs, ours] :
       {std::pair("max_dimension", "largest"), {"min_dimension", "smallest"}}) {
    if (is_set(theirs)) {
      const Extent size = field[theirs].extent(kPaddingStep, kLargestPaddedSide);
      preparation[ours] = {size.height, size.width};
    } else {
      assumptions.push_back(std::string("no ") + theirs);
    }
  }
  return preparation;
}

}  // namespace

Json apply_doc2tex_config(const Json& config, HvtArchitecture& architecture,
                          std::vector<std::string>& assumptions) {
  const Json settings = settings_for(config, architecture, assumptions);
  require_the_paper(settings, assumptions);
  architecture.heads =
      Field(settings, "config")["SequenceModeling"]["params"]["num_heads"].number(1, kWidthLimit);
  return preparation_of(settings, assumptions);
}

}  // namespace recto
