#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "recto/models/formula/hvt_architecture.h"

namespace recto {

// Reads what a doc2tex checkpoint's tensors do not show: it sets `architecture.heads`, and gives
// the "preparation" of a model's header. Throws on a setting that recto cannot follow, and adds to
// `assumptions` for each that is missing.
nlohmann::json apply_doc2tex_config(const nlohmann::json& config, HvtArchitecture& architecture,
                                    std::vector<std::string>& assumptions);

}  // namespace recto
