#include "recto/tensor/thread_count.h"

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace recto {
namespace {

namespace fs = std::filesystem;

constexpr int kUnlimited = std::numeric_limits<int>::max();

// A group with no quota has "max" (version 2) or -1 (version 1) in place of a positive number.
int quota_of_group(const fs::path& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return kUnlimited;
  return static_cast<int>(std::clamp<std::int64_t>(quota / period, 1, kUnlimited));
}

// None unless OpenMP binds its threads.
std::optional<cpu_set_t> cores_of_places() {
  if (omp_get_proc_bind() == omp_proc_bind_false || omp_get_num_places() == 0) return std::nullopt;
  cpu_set_t all{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  return all;
}

const std::optional<cpu_set_t>& places() {
  static const std::optional<cpu_set_t> cores = cores_of_places();
  return cores;
}

}  // namespace

std::optional<int> cgroup_core_limit(const fs::path& root) {
  int limit = kUnlimited;
  // Each line is "number:controllers:group"; version 2 names no controllers.
  std::ifstream lines(root / "proc/self/cgroup");
  std::string number;
  std::string controllers;
  std::string group;
  while (std::getline(lines, number, ':') && std::getline(lines, controllers, ':') &&
         std::getline(lines, group)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    // Every ancestor's quota binds too, and a container sees its own group as the top one.
    fs::path folder = root / "sys/fs/cgroup" / (controllers.empty() ? "" : "cpu");
    limit = std::min(limit, quota_of_group(folder));
    for (const fs::path& name : fs::path(group).relative_path()) {
      limit = std::min(limit, quota_of_group(folder /= name));
    }
  }
  return limit == kUnlimited ? std::nullopt : std::optional(limit);
}

int default_thread_count() {
  // OpenMP's own default counts the affinity mask, or is OMP_NUM_THREADS.
  return std::min(omp_get_max_threads(), cgroup_core_limit().value_or(kUnlimited));
}

void unbind_thread() {
  if (const auto& cores = places()) sched_setaffinity(0, sizeof(cpu_set_t), &*cores);
}

Unbound::Unbound() {
  if (cpu_set_t cores; places() && sched_getaffinity(0, sizeof cores, &cores) == 0) before_ = cores;
  unbind_thread();
}

Unbound::~Unbound() {
  if (before_) sched_setaffinity(0, sizeof(cpu_set_t), &*before_);
}

}  // namespace recto
