#include "recto/io/codecs/subprocess.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "recto/io/codecs/codecs.h"
#include "recto/io/machine_error.h"

namespace recto::codecs {
namespace {

// Idle time is counted in these, so that a job that was suspended does not take it for a hang.
constexpr std::chrono::milliseconds kTick{100};
constexpr std::size_t kLongestMessages = 1 << 22;

[[noreturn]] void fail(const std::string& what, int error = errno) {
  throw MachineError(what + ": " + std::generic_category().message(error));
}

std::size_t read_some(const File& pipe, void* target, std::size_t size) {
  const ssize_t count = ::read(pipe.descriptor(), target, size);
  if (count < 0) fail("cannot read from a pipe");
  return count;
}

std::chrono::nanoseconds cpu_time_of(pid_t id) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(id, &clock) == 0) ::clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::string in_seconds(std::chrono::milliseconds time) {
  return std::to_string(time.count() / 1000) + " seconds";
}

}  // namespace

struct Subprocess::Pipe {
  static Pipe open() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot open a pipe");
    return {File(ends[0]), File(ends[1])};
  }

  File reading;
  File writing;
};

Subprocess::Subprocess(std::vector<std::string> arguments, const File& input, Patience patience)
    : Subprocess(std::move(arguments), input, patience, Pipe::open(), Pipe::open(), Pipe::open()) {}

Subprocess::Subprocess(std::vector<std::string> arguments, const File& input, Patience patience,
                       Pipe output, Pipe errors, Pipe lifeline)
    : name_(arguments.at(0)),
      patience_(patience),
      output_(std::move(output.reading)),
      errors_(std::move(errors.reading)),
      lifeline_(std::move(lifeline.writing)) {
  std::vector<char*> pointers(arguments.size() + 1);
  std::ranges::transform(arguments, pointers.begin(),
                         [](std::string& text) { return text.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = 0;
  int target = STDIN_FILENO;
  for (const File* file :
       std::array<const File*, 4>{&input, &output.writing, &errors.writing, &lifeline.reading}) {
    if (error == 0)
      error = posix_spawn_file_actions_adddup2(&actions, file->descriptor(), target++);
  }
  // A group of its own takes in whatever it starts, as a wrapper script would.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  if (error == 0) {
    error = posix_spawnp(&id_, pointers[0], &actions, &attributes, pointers.data(), environ);
  }
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("cannot start " + name_, error);
  // The kernel kills the group when our end of this pipe closes, even if we are killed ourselves.
  ::fcntl(lifeline.reading.descriptor(), F_SETOWN, -id_);
  ::fcntl(lifeline.reading.descriptor(), F_SETSIG, SIGKILL);
  ::fcntl(lifeline.reading.descriptor(), F_SETFL, O_ASYNC);
}

Subprocess::~Subprocess() {
  if (id_ == 0) return;
  ::kill(-id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::size_t Subprocess::read(void* target, std::size_t size) {
  std::size_t done = 0;
  while (done < size && await_output()) {
    const std::size_t count = read_some(output_, static_cast<char*>(target) + done, size - done);
    output_is_open_ = count > 0;
    done += count;
  }
  return done;
}

std::string Subprocess::read_rest() {
  std::string text;
  std::array<char, 4096> block{};
  while (const std::size_t count = read(block.data(), block.size()))
    text.append(block.data(), count);
  return text;
}

int Subprocess::wait() {
  read_rest();
  const pid_t id = std::exchange(id_, 0);
  int status = 0;
  while (::waitpid(id, &status, 0) < 0) {
    if (errno != EINTR) fail("cannot wait for " + name_);
  }
  return status;
}

// False once both pipes have ended.
bool Subprocess::await_output() {
  const std::chrono::nanoseconds start = cpu_time_of(id_);
  std::chrono::nanoseconds latest = start;
  for (std::chrono::milliseconds idle{0}; output_is_open_ || errors_is_open_;) {
    std::array pipes{pollfd{output_is_open_ ? output_.descriptor() : -1, POLLIN, 0},
                     pollfd{errors_is_open_ ? errors_.descriptor() : -1, POLLIN, 0}};
    const int ready = ::poll(pipes.data(), pipes.size(), kTick.count());
    if (ready < 0 && errno != EINTR) fail("cannot wait for " + name_);
    if (pipes[1].revents != 0) read_messages();
    if (pipes[0].revents != 0) return true;

    const std::chrono::nanoseconds before = std::exchange(latest, cpu_time_of(id_));
    if (latest - start > patience_.busy) {
      throw BadImage(name_ + " gave nothing in " + in_seconds(patience_.busy) + " of computing");
    }
    if (latest != before) idle = {};
    if (ready == 0) idle += kTick;
    if (idle > patience_.idle) {
      throw MachineError(name_ + " hangs: it has done nothing for " + in_seconds(patience_.idle));
    }
  }
  return false;
}

void Subprocess::read_messages() {
  std::array<char, 4096> block{};
  const std::size_t count = read_some(errors_, block.data(), block.size());
  errors_is_open_ = count > 0;
  if (messages_.size() < kLongestMessages) messages_.append(block.data(), count);
}

}  // namespace recto::codecs
