#pragma once

#include <functional>
#include <span>

#include "recto/api/options.h"
#include "recto/api/pages.h"
#include "recto/nn/context.h"

namespace recto {

// Runs after the callbacks of all earlier pages, and never beside another.
using Callback = std::function<void()>;
// Runs on any worker.
using BatchWork = std::function<Callback(Context&, std::span<const Page>)>;

// Hands out the pages in batches. Each thread is a worker; if there are fewer pages than threads,
// the spare threads help within the batches. Only a bounded number of pages is begun and not yet
// called back. An exception from the source or from a callback ends the run in its turn.
void run_in_order(const Backend& backend, const ComputeOptions& options, const PageSource& pages,
                  const BatchWork& work);

}  // namespace recto
