#pragma once

#include <filesystem>

#include "recto/io/model_file.h"

namespace recto {

// Whose tensor names a ConvNeXt checkpoint uses.
enum class ConvNextSource { kTimm, kTorchvision };

// Writes a ConvNeXt checkpoint (safetensors) as a .recto file. `labels` has a class name on each
// line; if the path is empty, classes are named by number. Nothing is written unless the result is
// a model that loads.
void import_convnext(const std::filesystem::path& checkpoint, ConvNextSource source,
                     const std::filesystem::path& labels, const std::filesystem::path& output,
                     Storage storage = Storage::kFp32);

}  // namespace recto
