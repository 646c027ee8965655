#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

namespace recto::explain {

// The indices of the `most` greatest values, greatest first.
inline std::vector<int> greatest(std::span<const float> values, std::size_t most) {
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return values[a] > values[b]; });
  order.resize(std::min(most, order.size()));
  return order;
}

}  // namespace recto::explain
