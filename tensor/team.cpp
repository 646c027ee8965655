#include "recto/tensor/team.h"

#include <omp.h>

#include <chrono>
#include <exception>
#include <stdexcept>
#include <string>

#include "recto/tensor/thread_count.h"

namespace recto {
namespace {

constexpr int kRounds = 1 << 30;

// Long enough to bridge the gap between two layers, short enough to cost other programs nothing.
constexpr std::chrono::microseconds kSpin{50};

// Returns the first value other than `old`.
int wait_for_change(const std::atomic<int>& value, int old) {
  const auto deadline = std::chrono::steady_clock::now() + kSpin;
  int current = old;
  while ((current = value.load()) == old) {
    if (std::chrono::steady_clock::now() > deadline) value.wait(old);
  }
  return current;
}

}  // namespace

Team::Team(int size) : size_(size) {
  if (size < 1 || size > kThreadLimit) {
    throw std::runtime_error("the number of threads must be from 1 to " +
                             std::to_string(kThreadLimit));
  }
  if (size > 1) runs_ = std::vector<Run>(size);
}

Team::~Team() {
  if (round_ < 0) omp_pause_resource_all(omp_pause_soft);
}

void Team::stand_by(const std::function<void()>& body) {
  if (size_ == 1 || standing_by_) return body();

  std::exception_ptr failure;  // an exception must not leave an OpenMP region
  standing_by_ = true;
  round_ = 0;
  const Unbound unbound;
#pragma omp parallel num_threads(size_)
  {
    unbind_thread();  // starting a team binds its threads, this one too
    if (const int thread = omp_get_thread_num(); thread == 0) {
      try {
        body();
      } catch (...) {
        failure = std::current_exception();
      }
      round_ = -1;
      round_.notify_all();
    } else {
      for (int seen = 0; (seen = wait_for_change(round_, seen)) >= 0;) claim_tasks(thread);
    }
  }
  standing_by_ = false;
  if (failure) std::rethrow_exception(failure);
}

void Team::share(int count, const SharedTask& task) {
  stand_by([&] {
    task_ = &task;
    unfinished_ = count;
    for (int thread = 0, begin = 0; thread < size_; begin = runs_[thread++].end) {
      runs_[thread].end = begin + (count - begin) / (size_ - thread);
      runs_[thread].unclaimed = runs_[thread].end - begin;
    }
    round_ = (round_ + 1) % kRounds;
    round_.notify_all();
    claim_tasks(0);
    for (int left = unfinished_; left != 0;) left = wait_for_change(unfinished_, left);
  });
}

void Team::claim_tasks(int thread) {
  int done = 0;
  for (int owner = thread; owner < thread + size_; ++owner) {
    Run& run = runs_[owner % size_];
    for (int left = run.unclaimed; left > 0; left = run.unclaimed) {
      if (!run.unclaimed.compare_exchange_weak(left, left - 1)) continue;
      (*task_)(run.end - left, thread);
      ++done;
    }
  }
  if (done > 0 && (unfinished_ -= done) == 0) unfinished_.notify_one();
}

}  // namespace recto
