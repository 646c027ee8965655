#pragma once

// Batches are made below the layers: each worker writes down its image's launches, and where it
// would wait for them, they are launched together with those of the other workers that wait.
#include <algorithm>
#include <condition_variable>
#include <exception>
#include <functional>
#include <iterator>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <variant>
#include <vector>

#include "recto/cuda/kernels/attention.h"
#include "recto/cuda/kernels/multiply.h"
#include "recto/cuda/kernels/rowwise.h"
#include "recto/cuda/kernels/spatial.h"
#include "recto/cuda/kernels/together.h"
#include "recto/cuda/runtime.h"

namespace recto::cuda {

using AnyKernel = std::variant<Multiply<64>, Multiply<32>, Multiply<16>, Depthwise, MaxPool,
                               MeanPool, LayerNorm, Softmax, SelfAttention, CoverageScores,
                               CoverageGlimpses, LstmCell, GatherRows, TopK>;
using Launches = std::vector<AnyKernel>;

// A backend for one thread, which calls `run` with its launches when it needs their results.
std::unique_ptr<Backend> make_deferring_backend(std::function<void(const Launches&)> run);

// Launches the first kernels of all the images, then their second ones, and so on, and waits.
inline void run_in_step(const Device& device, std::span<const Launches* const> images) {
  std::vector<const AnyKernel*> due;
  for (std::size_t step = 0;; ++step) {
    for (const Launches* image : images) {
      if (step < image->size()) due.push_back(&(*image)[step]);
    }
    if (due.empty()) return wait_for_stream();

    const auto launch_all_like = [&]<class Kernel>(const Kernel& /*first*/) {
      Together<Kernel> together{};
      static_assert(sizeof together <= 4096, "the limit on a kernel's arguments");
      for (const AnyKernel* kernel : due) {
        if (const auto* same = std::get_if<Kernel>(kernel)) together.add(*same);
      }
      device.launch(together);
      std::erase_if(
          due, [](const AnyKernel* kernel) { return std::holds_alternative<Kernel>(*kernel); });
    };
    while (!due.empty()) std::visit(launch_all_like, *due.front());
  }
}

// Nobody waits for a batch to fill: those who arrive while one runs make up the next.
class Batcher {
 public:
  explicit Batcher(int size) : size_(std::clamp(size, 1, kLargestGpuBatch)) {}

  // Returns once the launches have run. A failure is thrown to every member of its batch.
  void run(const Launches& launches) {
    std::unique_lock lock(mutex_);
    Line& line = lines_[launches.size()];
    Ticket mine{&launches};
    line.waiting.push_back(&mine);
    while (!mine.is_done) {
      line.is_running ? line.moved.wait(lock) : run_next_batch(line, lock);
    }
    if (mine.failure) std::rethrow_exception(mine.failure);
  }

 private:
  struct Ticket {
    const Launches* launches;
    bool is_done = false;
    std::exception_ptr failure{};
  };
  struct Line {
    std::list<Ticket*> waiting;
    bool is_running = false;
    std::condition_variable moved;
  };

  // Must not throw, since the caller's ticket is on its stack and may still be in the line.
  void run_next_batch(Line& line, std::unique_lock<std::mutex>& lock) {
    const auto first = line.waiting.begin();
    std::list<Ticket*> batch;
    batch.splice(batch.end(), line.waiting, first,
                 std::next(first, std::min(size_, line.waiting.size())));
    line.is_running = true;
    lock.unlock();

    std::exception_ptr failure;
    try {
      std::vector<const Launches*> images;
      for (const Ticket* ticket : batch) images.push_back(ticket->launches);
      run_in_step(device_, images);
    } catch (...) {
      failure = std::current_exception();
      drain_stream();  // what was launched still uses the others' memory
    }

    lock.lock();
    for (Ticket* ticket : batch) *ticket = {nullptr, true, failure};
    line.is_running = false;
    line.moved.notify_all();
  }

  std::size_t size_;
  Device device_ = Device::open<Softmax>();
  std::mutex mutex_;
  // One for each length of list, so that a decoder's short step never waits for an encoder.
  std::map<std::size_t, Line> lines_;
};

}  // namespace recto::cuda
