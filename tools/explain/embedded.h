#pragma once

#include <map>
#include <string_view>

namespace recto::explain {

using Files = std::map<std::string_view, std::string_view>;

// The text of the files that CMakeLists.txt lists, by their paths in the repository.
const Files& embedded_files();

}  // namespace recto::explain
