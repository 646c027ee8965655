#pragma once

#include <filesystem>

#include "recto/io/model_file.h"

namespace recto {

// Writes a doc2tex checkpoint (safetensors), with its settings (JSON) and its vocabulary (a token
// on each line), as a .recto file. Nothing is written unless the result is a model that loads.
void import_doc2tex(const std::filesystem::path& checkpoint, const std::filesystem::path& config,
                    const std::filesystem::path& vocabulary, const std::filesystem::path& output,
                    Storage storage = Storage::kFp32);

}  // namespace recto
