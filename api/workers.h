#pragma once

#include <functional>

#include "recto/nn/context.h"

namespace recto {

// Runs after the deliveries of all earlier tasks, and never beside another.
using Delivery = std::function<void()>;
// Runs on any worker.
using Task = std::function<Delivery(Context&)>;

// Runs tasks until `next` gives an empty one. Each thread is a worker that takes `batch` tasks at a
// time; if there are fewer tasks than threads, the spare threads help within the tasks. Only a
// bounded number of tasks is begun and not yet delivered. The first exception ends the run.
void run_in_order(const Backend& backend, int threads, int batch,
                  const std::function<Task()>& next);

}  // namespace recto
