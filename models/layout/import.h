#pragma once

#include <filesystem>

#include "recto/models/checkpoint.h"

namespace recto {

// Whose tensor names a ConvNeXt checkpoint uses.
enum class ConvNextSource { kTimm, kTorchvision };

struct ConvNextImport {
  ConvNextSource source = ConvNextSource::kTimm;
  const nlohmann::json* config = nullptr;  // timm's config.json
  // A class name on each line. Without it, names come from the config, or else are numbers.
  std::filesystem::path labels{};
  bool binarises = false;  // as the layout paper does, in place of timm's resize and crop
  Storage storage = Storage::kFp32;
};

// Turns a ConvNeXt checkpoint (safetensors) into a .recto file. Throws unless that loads.
ImportedModel import_convnext(const std::filesystem::path& checkpoint,
                              const ConvNextImport& options = {});

}  // namespace recto
