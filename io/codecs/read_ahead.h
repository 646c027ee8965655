#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "recto/io/image.h"

namespace recto::codecs {

// For pages that cost less when they are drawn several in a run. Runs grow only while pages are
// asked for in order, and a thread whose page is in another's run draws the next run meanwhile. A
// run that fails is forgotten and its pages are drawn singly, so each error is its own page's.
class ReadAhead {
 public:
  using Draw = std::function<std::vector<Image>(int first, int count)>;
  // The most pages that a run from this one may have.
  using LongestRun = std::function<int(int first)>;

  ReadAhead(int page_count, Draw draw, LongestRun longest_run);

  Image read(int index);

 private:
  enum class State : char { kUntouched, kBeingDrawn, kDone };

  int run_length(int first) const;
  void draw_run(int first, std::unique_lock<std::mutex>& lock);

  Draw draw_;
  LongestRun longest_run_;
  std::mutex mutex_;
  std::condition_variable run_ended_;
  std::vector<State> states_;
  std::map<int, Image> ready_;
  int waiting_ = 0;  // threads that draw a run or wait for one
  int reach_ = 0;    // how far from the pages being read any have been drawn
};

}  // namespace recto::codecs
