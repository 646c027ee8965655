#pragma once

#include <filesystem>
#include <optional>

namespace recto {

// The cores that this process may really use: its affinity mask, cut down to its CPU quota.
int default_thread_count();

// The tightest CPU quota, in whole cores and at least one, of the control groups (version 1 or 2)
// that this process is in. `root` holds proc/ and sys/.
std::optional<int> cgroup_core_limit(const std::filesystem::path& root = "/");

}  // namespace recto
