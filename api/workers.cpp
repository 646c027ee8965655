#include "recto/api/workers.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace recto {
namespace {

// Each waiting task may hold a file open.
constexpr int kMostWaitingTasks = 256;
// How far the others may run ahead of a worker that has a slow page.
constexpr std::size_t kMostUndelivered = 4096;

struct Batch {
  std::size_t first = 0;  // the place of its first task among all
  std::vector<Task> tasks;
};

class Queue {
 public:
  explicit Queue(const std::function<Task()>& next) : next_(next) {}

  // Empty at the end.
  Batch take(std::size_t size) {
    const std::lock_guard taking(source_mutex_);
    {
      std::unique_lock lock(mutex_);
      room_.wait(lock, [&] { return failure_ || taken_ - delivered_ < kMostUndelivered; });
      if (failure_) return {};
    }
    Batch batch{taken_, {}};
    while (batch.tasks.size() < size && !exhausted_) {
      Task task = next_();
      exhausted_ = !task;
      if (task) batch.tasks.push_back(std::move(task));
    }
    taken_ += batch.tasks.size();
    return batch;
  }

  void deliver(std::size_t place, Delivery delivery) {
    const std::lock_guard lock(mutex_);
    ready_.emplace(place, std::move(delivery));
    while (!failure_ && ready_.contains(delivered_)) {
      ready_.extract(delivered_).mapped()();
      ++delivered_;
    }
    room_.notify_all();
  }

  void fail(const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = failure;
    room_.notify_all();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::mutex source_mutex_;  // guards the next three
  const std::function<Task()>& next_;
  std::size_t taken_ = 0;
  bool exhausted_ = false;

  std::mutex mutex_;  // guards the rest
  std::condition_variable room_;
  std::map<std::size_t, Delivery> ready_;
  std::size_t delivered_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_order(const Workers& plan, const std::function<Task()>& next) {
  Queue queue(next);
  const Batch opening = queue.take(plan.threads);
  const int workers = static_cast<int>(opening.tasks.size());
  if (workers == 0) return;
  const int batch_size = std::min(plan.tasks_at_a_time, std::max(1, kMostWaitingTasks / workers));

  const auto work = [&](std::size_t worker) {
    try {
      const std::shared_ptr<const Backend> backend = plan.backend();
      Context context(*backend, plan.threads / workers);
      for (Batch mine{worker, {opening.tasks[worker]}}; !mine.tasks.empty();
           mine = queue.take(batch_size)) {
        for (const Task& task : mine.tasks) queue.deliver(mine.first++, task(context));
      }
    } catch (...) {
      queue.fail(std::current_exception());
    }
  };
  std::vector<std::jthread> others;
  try {
    others.reserve(workers);
    for (int worker = 1; worker < workers; ++worker) others.emplace_back(work, worker);
    work(0);
  } catch (const std::system_error& error) {
    queue.fail(std::make_exception_ptr(
        std::system_error(error.code(), "cannot start a thread (try fewer --threads)")));
  }
  others.clear();
  queue.rethrow_failure();
}

}  // namespace recto
