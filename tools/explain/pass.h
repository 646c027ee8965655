#pragma once

#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "recto/nn/context.h"

namespace recto::explain {

// What a network showed in one pass over one input, each name's arrays in order.
using Pass = std::map<std::string_view, std::vector<Array>>;

// The passes that `run` makes on the context. Each begins with an "input".
inline std::vector<Pass> watch_passes(Context& context, const std::function<void()>& run) {
  struct Watcher {
    Context& context;
    std::vector<Sight> sights{};
    ~Watcher() { context.watch(nullptr); }
  } watcher{context};
  context.watch(&watcher.sights);
  run();

  std::vector<Pass> passes;
  for (Sight& sight : watcher.sights) {
    if (sight.name == "input") passes.emplace_back();
    passes.back()[sight.name].push_back(std::move(sight.array));
  }
  return passes;
}

}  // namespace recto::explain
