#pragma once

#include <filesystem>

#include "recto/models/checkpoint.h"

namespace recto {

// Turns a doc2tex checkpoint (safetensors), with its settings and its vocabulary (a token on each
// line), into a .recto file. Throws unless that loads.
ImportedModel import_doc2tex(const std::filesystem::path& checkpoint, const nlohmann::json& config,
                             const std::filesystem::path& vocabulary,
                             Storage storage = Storage::kFp32);

}  // namespace recto
