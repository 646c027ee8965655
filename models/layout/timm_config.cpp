#include "recto/models/layout/timm_config.h"

#include <algorithm>
#include <climits>
#include <optional>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include "recto/models/field.h"

namespace recto {
namespace {

using Json = nlohmann::json;

// The network's arguments. timm's code has those of an architecture, which the file leaves out.
Json arguments_of(const Json& config) {
  const Json name = config.value("architecture", Json());
  if (!name.is_string() || name.get<std::string>().find("convnext") == std::string::npos) {
    throw std::runtime_error("the config is not timm's for a ConvNeXt: its architecture is " +
                             name.dump());
  }
  const std::string architecture = name.get<std::string>();
  Json arguments{{"global_pool", config.value("global_pool", Json("avg"))}};
  if (architecture.starts_with("convnext_xxlarge")) arguments["norm_eps"] = 1e-5;
  if (architecture.starts_with("test_convnext"))
    arguments.update({{"norm_eps", 1e-5}, {"act_layer", "gelu_tanh"}});
  if (config.contains("model_args") && config["model_args"].is_object()) {
    for (const auto& argument : config["model_args"].items()) {
      if (!argument.value().is_null()) arguments[argument.key()] = argument.value();
    }
  }
  return arguments;
}

void read_network(const Json& arguments, TimmConfig& settings,
                  std::vector<std::string>& assumptions) {
  const Json allowed{{"global_pool", {"avg", "fast", "fastavg"}},
                     {"act_layer", {"gelu", "gelu_tanh"}},
                     {"norm_layer", {"layernorm", "layernorm2d"}},
                     {"output_stride", {32}}};
  for (const auto& [name, choices] : allowed.items()) {
    if (arguments.contains(name) && std::ranges::count(choices, arguments[name]) == 0) {
      throw std::runtime_error("the config's " + name + " is " + arguments[name].dump() +
                               ", and recto runs only " + choices[0].dump());
    }
  }
  if (arguments.value("act_layer", "") == "gelu_tanh") {
    assumptions.emplace_back("the exact GELU for gelu_tanh, which is within 0.0005 of it");
  }
  if (!arguments.contains("norm_eps")) return;
  const Field epsilon = Field(arguments, "config.model_args")["norm_eps"];
  settings.epsilon = static_cast<float>(epsilon.real(0, 1));
  if (settings.epsilon < 1e-12F) epsilon.must("be 1e-12 or more");
}

std::vector<double> three_values(const Field& field) {
  std::vector<double> values;
  for (const Field& value : field.list(3, 3)) values.push_back(value.real(0, 10));
  return values;
}

void read_input(const Json& input, bool for_photos, TimmConfig& settings,
                std::vector<std::string>& assumptions) {
  const auto given = [&](const std::string& name,
                         const std::string& otherwise) -> std::optional<Field> {
    if (input.contains(name) && !input[name].is_null()) return Field(input, "config")[name];
    if (!otherwise.empty()) assumptions.push_back(otherwise);
    return std::nullopt;
  };
  if (const auto mean = given("mean", "ImageNet's mean")) settings.mean = three_values(*mean);
  if (const auto deviation = given("std", "ImageNet's std"))
    settings.deviation = three_values(*deviation);
  if (const auto size = given("input_size", "an input of 224 x 224")) {
    const std::vector<Field> sides = size->list(3, 3);
    settings.size = {sides[1].number(1, INT_MAX), sides[2].number(1, INT_MAX)};
  }
  if (!for_photos) return;
  if (const auto crop = given("crop_pct", "a crop_pct of 0.875")) settings.crop = crop->real(0, 1);
  if (const auto mode = given("crop_mode", ""))
    settings.squashes = mode->choice({"center", "squash"}) == 1;
  if (const Json filter = input.value("interpolation", Json("bicubic")); filter != "bicubic") {
    assumptions.push_back("bicubic interpolation in place of " + filter.dump());
  }
}

std::vector<std::string> labels_of(const Json& config) {
  const std::string key = config.contains("label_names") ? "label_names" : "labels";
  if (!config.contains(key) || config[key].is_null()) return {};
  Json names = config[key];
  // A map from indices may have gaps, which keep their numbers.
  if (names.is_object()) {
    names = Json::array();
    for (int i = 0; i < Field(config, "config")["num_classes"].number(1, 1 << 16); ++i) {
      names.push_back(config[key].value(std::to_string(i), Json(std::to_string(i))));
    }
  }
  return Field(names, "config." + key).strings(0, INT_MAX);
}

}  // namespace

TimmConfig read_timm_config(const Json* config, bool for_photos,
                            std::vector<std::string>& assumptions) {
  TimmConfig settings;
  if (config == nullptr) {
    assumptions.emplace_back(
        "timm's defaults, since there is no --config: average pooling, GELU, an epsilon of 1e-6, "
        "ImageNet's mean and std, and an input of 224 x 224");
    if (for_photos) assumptions.back() += " from the middle 0.875 of the image";
    return settings;
  }
  read_network(arguments_of(*config), settings, assumptions);
  // Older files have all settings at the top.
  read_input(config->value("pretrained_cfg", *config), for_photos, settings, assumptions);
  settings.labels = labels_of(*config);
  return settings;
}

}  // namespace recto
