#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "recto/tensor/workspace.h"

// Ways to cut work into pieces for the cache and for threads. Only outputs are ever split, never a
// sum, so none of the choices here bears on a result.
namespace recto {

struct Range {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
};

// `total` items in at most `parts` nearly equal parts, cut at multiples of `unit`.
class Split {
 public:
  Split(int total, int parts, int unit = 1)
      : total_(total),
        unit_(unit),
        units_(divide_up(total, unit)),
        parts_(std::min(parts, units_)) {}

  static Split into_blocks(int total, int largest, int unit) {
    return {total, divide_up(total, std::max(largest / unit, 1) * unit), unit};
  }

  int parts() const { return parts_; }
  int largest() const { return std::min(total_, divide_up(units_, parts_) * unit_); }
  Range operator[](int part) const { return {cut(part), cut(part + 1)}; }

 private:
  int cut(std::int64_t part) const {
    return std::min(total_, static_cast<int>(part * units_ / parts_) * unit_);
  }

  int total_;
  int unit_;
  int units_;
  int parts_;
};

// Several tasks for each thread even out their speeds.
inline constexpr int kTasksPerThread = 4;

// What passing over one float costs, in multiply-adds of the micro-kernel.
inline constexpr double kCostOfFloat = 16;

// How many tasks to make of some multiply-adds. Handing one over takes about a microsecond.
inline int task_count(const Team& team, double cost) {
  constexpr double kSmallestTask = 400'000;
  if (team.size() == 1) return 1;
  return static_cast<int>(
      std::clamp(cost / kSmallestTask, 1.0, 1.0 * kTasksPerThread * team.size()));
}

// Calls work(range) on parts of `total` items that together pass over `floats` floats.
template <class Work>
void for_each_range(Team& team, int total, std::size_t floats, const Work& work) {
  const Split split(total, task_count(team, kCostOfFloat * static_cast<double>(floats)));
  team.for_each(split.parts(), [&](int part, int /*thread*/) { work(split[part]); });
}

// Calls work(team, block, scratch) for each block, for work in several steps whose intermediate
// values should stay in the cache. With blocks enough, each thread takes whole ones, as a team of
// one with its own scratch; otherwise all threads share each step.
template <class Work>
void for_each_block(Workspace& workspace, const Split& blocks, int scratch_size, const Work& work) {
  Team& team = workspace.team();
  const bool apart = blocks.parts() >= kTasksPerThread * team.size();
  const Temporary scratch =
      workspace.take(Shape::matrix(apart ? team.size() : 1, round_up(scratch_size, kCacheLine)));
  if (apart) {
    team.for_each(blocks.parts(), [&](int part, int thread) {
      Team alone(1);
      work(alone, blocks[part], scratch.row(thread));
    });
  } else {
    for (int part = 0; part < blocks.parts(); ++part) work(team, blocks[part], scratch.data);
  }
}

}  // namespace recto
