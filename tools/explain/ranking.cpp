#include "recto/explain/ranking.h"

#include <algorithm>
#include <numeric>

namespace recto::explain {

std::vector<int> greatest(std::span<const float> values, std::size_t most) {
  std::vector<int> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(most, order.size()));
  std::partial_sort(order.begin(), end, order.end(), [&](int a, int b) {
    return values[a] > values[b] || (values[a] == values[b] && a < b);
  });
  order.erase(end, order.end());
  return order;
}

}  // namespace recto::explain
