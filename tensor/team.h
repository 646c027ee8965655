#pragma once

#include <atomic>
#include <functional>
#include <vector>

namespace recto {

// The threads that share one forward pass. Each starts on its own run of the tasks, so that from
// layer to layer it keeps to the same part of the image, which is in its cache. Then it helps the
// others: nobody waits for a thread that has not started, so a busy machine cannot stall a pass.
class Team {
 public:
  explicit Team(int size);
  // Ends the calling thread's OpenMP threads, which would spin for some milliseconds.
  ~Team();

  int size() const { return size_; }

  // Calls task(index, thread) for each index below `count`. Tasks must not throw or use the team.
  template <class Task>
  void for_each(int count, const Task& task) {
    if (size_ > 1 && count > 1) return share(count, std::cref(task));
    for (int index = 0; index < count; ++index) task(index, 0);
  }

  // Runs `body` on this thread, with the others standing by for its calls of for_each(). Without
  // this, each call is an OpenMP region of its own, and ends in a barrier at which threads spin.
  void stand_by(const std::function<void()>& body);

 private:
  using SharedTask = std::function<void(int, int)>;

  // One thread's run of tasks, in a cache line of its own.
  struct alignas(64) Run {
    std::atomic<int> unclaimed = 0;
    int end = 0;
  };

  void share(int count, const SharedTask& task);
  void claim_tasks(int thread);

  int size_;
  bool standing_by_ = false;
  const SharedTask* task_ = nullptr;
  std::vector<Run> runs_;
  std::atomic<int> round_ = 0;  // changes when there are new tasks; negative sends the others home
  std::atomic<int> unfinished_ = 0;
};

}  // namespace recto
