#pragma once

#include <atomic>
#include <functional>

namespace recto {

// The threads that share one forward pass. Tasks go to whichever thread is free, and no thread
// ever waits for one that has no task, so a busy machine slows a pass down but never stalls it.
class Team {
 public:
  explicit Team(int size);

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

  void share(int count, const SharedTask& task);
  void claim_tasks(int thread);

  int size_;
  bool standing_by_ = false;
  const SharedTask* task_ = nullptr;
  int count_ = 0;
  std::atomic<int> unclaimed_ = 0;  // negative sends the other threads home
  std::atomic<int> unfinished_ = 0;
};

}  // namespace recto
