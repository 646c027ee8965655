#include "recto/io/codecs/read_ahead.h"

#include <algorithm>

namespace recto::codecs {

ReadAhead::ReadAhead(int page_count, Draw draw, LongestRun longest_run)
    : draw_(std::move(draw)), longest_run_(std::move(longest_run)), states_(page_count) {}

Image ReadAhead::read(int index) {
  std::unique_lock lock(mutex_);
  if (states_.at(index) != State::kDone) {
    const int reach = ++waiting_ * longest_run_(index);
    reach_ = std::max(reach_, reach);
    const auto end = states_.begin() + std::min<std::size_t>(index + reach, states_.size());
    const auto first = std::find(states_.begin() + index, end, State::kUntouched);
    if (first != end) draw_run(static_cast<int>(first - states_.begin()), lock);
    run_ended_.wait(lock, [&] { return states_[index] != State::kBeingDrawn; });
    --waiting_;
    states_[index] = State::kDone;
  }
  auto page = ready_.extract(index);
  // Pages that the readers have left behind would never be taken.
  std::erase_if(ready_,
                [&](const auto& ready) { return std::abs(ready.first - index) > 3 * reach_; });
  lock.unlock();
  return std::move(page ? page.mapped() : draw_(index, 1).at(0));
}

// No more pages than have been wanted just before it.
int ReadAhead::run_length(int first) const {
  const int most = std::min({longest_run_(first), first, static_cast<int>(states_.size()) - first});
  int length = 0;
  while (length < most && states_[first - 1 - length] != State::kUntouched &&
         states_[first + length] == State::kUntouched) {
    ++length;
  }
  return length;
}

void ReadAhead::draw_run(int first, std::unique_lock<std::mutex>& lock) {
  const int count = run_length(first);
  if (count < 2) return;
  std::fill_n(states_.begin() + first, count, State::kBeingDrawn);
  lock.unlock();
  std::vector<Image> pages;
  try {
    pages = draw_(first, count);
  } catch (const std::exception&) {
    pages.clear();
  }
  lock.lock();
  std::fill_n(states_.begin() + first, count, State::kDone);
  run_ended_.notify_all();
  for (Image& page : pages) ready_.emplace(first++, std::move(page));
}

}  // namespace recto::codecs
