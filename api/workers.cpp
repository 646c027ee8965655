#include "recto/api/workers.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "recto/io/machine_error.h"
#include "recto/tensor/thread_count.h"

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
    while (batch.tasks.size() < size && !closed_) {
      try {
        Task task = next_();
        if (!task) closed_ = true;
        if (task) batch.tasks.push_back(std::move(task));
      } catch (...) {
        batch.tasks.emplace_back([failure = fail_in_turn()](Context&) { return failure; });
      }
    }
    taken_ += batch.tasks.size();
    return batch;
  }

  void run(std::size_t place, const Task& task, Context& context) {
    Delivery delivery;
    try {
      delivery = task(context);
    } catch (...) {
      delivery = fail_in_turn();
    }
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
  // For a handler. No further task is taken, but the earlier ones' work is not thrown away.
  Delivery fail_in_turn() {
    closed_ = true;
    return [failure = std::current_exception()] { std::rethrow_exception(failure); };
  }

  std::atomic<bool> closed_ = false;

  std::mutex source_mutex_;  // guards the next two
  const std::function<Task()>& next_;
  std::size_t taken_ = 0;

  std::mutex mutex_;  // guards the rest
  std::condition_variable room_;
  std::map<std::size_t, Delivery> ready_;
  std::size_t delivered_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_order(const Workers& plan, const std::function<Task()>& next) {
  const Unbound unbound;  // threads and Poppler inherit the cores of this thread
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
        for (const Task& task : mine.tasks) queue.run(mine.first++, task, context);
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
        MachineError("cannot start a thread (try fewer --threads): " + error.code().message())));
  }
  others.clear();
  queue.rethrow_failure();
}

}  // namespace recto
