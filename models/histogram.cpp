#include "recto/models/histogram.h"

#include <algorithm>
#include <numeric>

namespace recto {

Histogram::Histogram(const Image& grey, Box region) {
  // Neighbours are mostly of one level, and with one table each would wait for the last's count.
  constexpr int kTables = 4;
  std::array<std::array<int, kTables>, 256> tables{};
  for (int y = region.top; y < region.bottom; ++y) {
    const std::uint8_t* row = grey.row(y);
    int x = region.left;
    for (; x + kTables <= region.right; x += kTables) {
      for (int table = 0; table < kTables; ++table) ++tables[row[x + table]][table];
    }
    for (; x < region.right; ++x) ++tables[row[x]][0];
  }
  std::ranges::transform(tables, counts_.begin(),
                         [](const auto& parts) { return std::reduce(parts.begin(), parts.end()); });
}

std::int64_t Histogram::count_from(int least) const {
  return std::accumulate(counts_.begin() + least, counts_.end(), std::int64_t{0});
}

int Histogram::percentile(int percent, int least) const {
  std::int64_t rest = (count_from(least) * percent + 99) / 100;
  if (rest == 0) return 0;
  int level = least;
  while (rest > counts_[level]) rest -= counts_[level++];
  return level;
}

}  // namespace recto
