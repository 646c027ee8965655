#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

namespace recto::cli {

// A bar on standard error, if that is a terminal and there are several pages.
class Progress {
 public:
  // `count` is called only if a bar is to be drawn, since it may have to walk a large tree.
  explicit Progress(std::function<std::size_t()> count);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { hide(); }

  // A book that is partly read counts as that part of a file.
  void show(double files_done);
  // With standard output.
  bool shares_terminal() const { return shares_terminal_; }
  // Clears the line for other output.
  void hide();

 private:
  using Clock = std::chrono::steady_clock;

  std::function<std::size_t()> count_;
  bool on_terminal_;
  bool shares_terminal_;
  bool visible_ = false;
  std::size_t total_ = 0;
  // The pace is taken from the first call on, as a resumed run starts in the middle.
  std::optional<double> first_done_;
  Clock::time_point start_;
  Clock::time_point drawn_;
};

}  // namespace recto::cli
