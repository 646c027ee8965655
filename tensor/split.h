#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "recto/tensor/kernels/kernels.h"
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

// With this many rows, a product hides the time that its weights take to come from memory.
inline constexpr int kRowsWorthWeights = 48;

// What passing over one float costs, in multiply-adds of the micro-kernel.
inline constexpr double kCostOfFloat = 16;

// How many tasks to make of some multiply-adds. Handing one over takes about a microsecond.
inline int task_count(const Team& team, double cost) {
  constexpr double kSmallestTask = 150'000;
  if (team.size() == 1) return 1;
  const int most = kTasksPerThread * team.size();
  const auto count = static_cast<int>(std::clamp<double>(cost / kSmallestTask, 1, most));
  return count < team.size() ? count : count - count % team.size();
}

// Calls work(range) on parts of `total` items that together pass over `floats` floats.
template <class Work>
void for_each_range(Team& team, int total, std::size_t floats, const Work& work) {
  const Split split(total, task_count(team, kCostOfFloat * static_cast<double>(floats)));
  team.for_each(split.parts(), [&](int part, int /*thread*/) { work(split[part]); });
}

// How to cut rows into blocks, each of which reads all of a layer's weights.
struct Blocking {
  int rows;
  int fewest;  // for a block to spend longer on its arithmetic than on fetching the weights
  int most;    // for a block's intermediate values to stay in the cache

  // Whether each thread can have blocks of its own, which saves passing values between caches.
  bool suits_each_of(const Team& team) const { return rows >= fewest * team.size(); }

  Split split(const Team& team) const {
    const int blocks = Split::into_blocks(rows, std::max(fewest, most), kTileRows).parts();
    return {rows, suits_each_of(team) ? round_up(blocks, team.size()) : blocks, kTileRows};
  }
};

// Calls work(team, block, scratch) for each block, for work in several steps. Either each thread
// takes whole blocks, as a team of one with its own scratch, or all threads share each step.
template <class Work>
void for_each_block(Workspace& workspace, const Blocking& blocking, int scratch_size,
                    const Work& work) {
  Team& team = workspace.team();
  const Split blocks = blocking.split(team);
  const bool apart = blocking.suits_each_of(team);
  // A core that walks down a column prefetches far past the end, and would take its neighbour's
  // lines.
  constexpr int kWidestGap = 128 * 1024;
  const int scratches = apart ? team.size() : 1;
  const int gap = scratches > 1 ? std::min(scratch_size, kWidestGap) : 0;
  const Temporary scratch =
      workspace.take(Shape::matrix(scratches, round_up(scratch_size + gap, kCacheLine)));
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
