#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

namespace recto {

// Ways to pick the pages whose labels would teach a model most.
enum class Strategy {
  kEntropy,  // the probabilities are spread widest
  kMargin,   // the two likeliest classes are closest
  kRandom,
};

Strategy parse_strategy(std::string_view name);

// Pages are to be labelled in falling order of this. At random it depends on `page_name` and `seed`
// alone, so a page keeps its place whatever else is in the collection.
double labelling_priority(Strategy strategy, const std::vector<float>& probabilities,
                          std::string_view page_name, std::uint32_t seed);

// Keeps the `size` items of highest priority among those offered. A tie goes to the earlier.
template <class Item>
class Shortlist {
 public:
  explicit Shortlist(std::size_t size) : size_(size) {}

  // Whether the item is kept, for now.
  bool offer(double priority, Item item) {
    const auto added = items_.emplace(priority, std::move(item));
    if (items_.size() <= size_) return true;
    const auto last = std::prev(items_.end());
    const bool kept = added != last;
    items_.erase(last);
    return kept;
  }

  std::vector<Item> best_first() const {
    std::vector<Item> items;
    items.reserve(items_.size());
    for (const auto& entry : items_) items.push_back(entry.second);
    return items;
  }

 private:
  std::size_t size_;
  std::multimap<double, Item, std::greater<>> items_;
};

}  // namespace recto
