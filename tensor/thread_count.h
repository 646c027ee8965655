#pragma once

#include <sched.h>

#include <filesystem>
#include <optional>

namespace recto {

inline constexpr int kThreadLimit = 1024;

// The cores that this process may really use: its affinity mask, cut down to its CPU quota.
int default_thread_count();

// The tightest CPU quota, in whole cores and at least one, of the control groups (version 1 or 2)
// that this process is in. `root` holds proc/ and sys/.
std::optional<int> cgroup_core_limit(const std::filesystem::path& root = "/");

// Under OMP_PROC_BIND or OMP_PLACES, OpenMP ties the first thread of every process and of every
// team to the same core. This lets the calling thread run on all of OpenMP's places.
void unbind_thread();

// The same for its lifetime, since the thread may be a host program's.
class Unbound {
 public:
  Unbound();
  Unbound(const Unbound&) = delete;
  Unbound& operator=(const Unbound&) = delete;
  ~Unbound();

 private:
  std::optional<cpu_set_t> before_;
};

}  // namespace recto
