#include "recto/api/workers.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "recto/io/machine_error.h"
#include "recto/tensor/thread_count.h"

namespace recto {
namespace {

// Each page that waits or is being read may hold a file open.
constexpr int kMostOpenPages = 768;
// How far the others may run ahead of a worker that has a slow page.
constexpr std::size_t kMostPagesAhead = 4096;

struct PageRun {
  std::size_t first = 0;  // the place of its first page among all
  std::vector<Page> pages;
};

class Queue {
 public:
  explicit Queue(const PageSource& source) : source_(source) {}

  // How many pages are waiting, after trying to have `count`. Not while workers run.
  std::size_t look_ahead(std::size_t count) {
    while (waiting_.size() < count && !is_exhausted_) {
      std::optional<Page> page;
      try {
        page = source_.next();
      } catch (...) {
        source_failure_ = std::current_exception();
      }
      if (page) waiting_.push_back(std::move(*page));
      is_exhausted_ = !page;
    }
    return waiting_.size();
  }

  // Empty at the end. Batches shrink toward it, so that the workers finish together.
  PageRun take(std::size_t batch, std::size_t workers) {
    const std::lock_guard taking(source_mutex_);
    {
      std::unique_lock lock(mutex_);
      room_.wait(lock, [&] { return failure_ || taken_ - delivered_ < kMostPagesAhead; });
      if (failure_) return {};
    }
    const std::size_t share = (look_ahead(1 + (batch - 1) * workers) + workers - 1) / workers;
    const auto end = waiting_.begin() + std::min(share, batch);
    PageRun run{taken_, {std::move_iterator(waiting_.begin()), std::move_iterator(end)}};
    waiting_.erase(waiting_.begin(), end);
    taken_ += run.pages.size();
    return run;
  }

  void deliver(const PageRun& run, Callback callback) {
    const std::lock_guard lock(mutex_);
    ready_.emplace(run.first, std::pair(run.pages.size(), std::move(callback)));
    while (!failure_ && ready_.contains(delivered_)) {
      const auto [pages, call] = std::move(ready_.extract(delivered_).mapped());
      call();
      delivered_ += pages;
    }
    room_.notify_all();
  }

  void fail(const std::exception_ptr& failure) {
    const std::lock_guard lock(mutex_);
    if (!failure_) failure_ = failure;
    room_.notify_all();
  }

  // The source's own failure comes after all the pages that it gave.
  void rethrow_failure() const {
    if (failure_ || source_failure_) std::rethrow_exception(failure_ ? failure_ : source_failure_);
  }

 private:
  std::mutex source_mutex_;  // guards this group
  const PageSource& source_;
  std::deque<Page> waiting_;
  bool is_exhausted_ = false;
  std::exception_ptr source_failure_;
  std::size_t taken_ = 0;

  std::mutex mutex_;  // guards the rest
  std::condition_variable room_;
  std::map<std::size_t, std::pair<std::size_t, Callback>> ready_;
  std::size_t delivered_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_in_order(const Backend& backend, const ComputeOptions& options, const PageSource& pages,
                  const BatchWork& work) {
  const Unbound unbound;  // threads and Poppler inherit the cores of this thread
  Queue queue(pages);
  const int workers = static_cast<int>(queue.look_ahead(options.threads));
  if (workers == 0) return queue.rethrow_failure();
  const int batch = std::clamp(kMostOpenPages / (2 * workers), 1, options.batch);

  const auto worker = [&] {
    try {
      Context context(backend, options.threads / workers);
      for (;;) {
        const PageRun run = queue.take(batch, workers);
        if (run.pages.empty()) return;
        queue.deliver(run, work(context, run.pages));
      }
    } catch (...) {
      queue.fail(std::current_exception());
    }
  };
  std::vector<std::jthread> others;
  try {
    others.reserve(workers);
    for (int count = 1; count < workers; ++count) others.emplace_back(worker);
    worker();
  } catch (const std::system_error& error) {
    queue.fail(std::make_exception_ptr(
        MachineError("cannot start a thread (try fewer --threads): " + error.code().message())));
  }
  others.clear();
  queue.rethrow_failure();
}

}  // namespace recto
