#pragma once

#include <functional>
#include <memory>

#include "recto/nn/context.h"

namespace recto {

// Runs after the deliveries of all earlier tasks, and never beside another.
using Delivery = std::function<void()>;
// Runs on any worker.
using Task = std::function<Delivery(Context&)>;

struct Workers {
  int threads;
  int tasks_at_a_time;
  // Called once by each worker.
  std::function<std::shared_ptr<const Backend>()> backend;
};

// Runs tasks until `next` gives an empty one. Each thread is a worker;
// if there are fewer tasks than threads, the spare threads help within the tasks. Only a
// bounded number of tasks is begun and not yet delivered. An exception ends the run in its turn.
void run_in_order(const Workers& plan, const std::function<Task()>& next);

}  // namespace recto
