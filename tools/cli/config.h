#pragma once

#include <filesystem>

#include <nlohmann/json_fwd.hpp>

namespace recto::cli {

// Another program's file of settings, in JSON or YAML. Throws, naming the file, unless it is a map.
nlohmann::json read_config(const std::filesystem::path& path);

}  // namespace recto::cli
