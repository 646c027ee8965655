#include "progress.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <string>

namespace recto::cli {

using namespace std::chrono_literals;

Progress::Progress(std::function<std::size_t()> count)
    : count_(std::move(count)),
      on_terminal_(::isatty(STDERR_FILENO) != 0),
      shares_terminal_(::isatty(STDOUT_FILENO) != 0) {}

void Progress::show(double files_done) {
  constexpr std::size_t kWidth = 24;
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (!first_done_) {
    first_done_ = files_done;
    start_ = now;
  }
  if (files_done == *first_done_ || (visible_ && now - drawn_ < 100ms)) return;
  if (total_ == 0) total_ = count_();
  total_ = std::max(total_, static_cast<std::size_t>(std::ceil(files_done)));

  const auto total = static_cast<double>(total_);
  const double pace = (files_done - *first_done_) / ((now - start_) / 1.0s);
  const long seconds_left = std::lround((total - files_done) / pace);
  std::string bar(static_cast<std::size_t>(kWidth * files_done / total), '#');
  bar.resize(kWidth, '.');
  std::fprintf(stderr, "\r[%s] %.0f/%zu files, %ld:%02ld:%02ld left\x1b[K", bar.c_str(),
               std::floor(files_done), total_, seconds_left / 3600, seconds_left / 60 % 60,
               seconds_left % 60);
  drawn_ = now;
  visible_ = true;
}

void Progress::hide() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
  visible_ = false;
}

}  // namespace recto::cli
