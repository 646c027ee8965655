#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "arguments.h"
#include "heap.h"
#include "jobs.h"

namespace {

// A result file would get a closed stream's number, and with it the messages. Writing to the
// stand-in fails as it would have.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

}  // namespace

int main(int argc, char** argv) {
  occupy_closed_streams();
  // Past a limit on file size, a write then fails as it does on a full disk, and can be undone.
  std::signal(SIGXFSZ, SIG_IGN);
  // A parent may have left this ignored, and then Poppler's exit status cannot be had.
  std::signal(SIGCHLD, SIG_DFL);
  try {
    recto::cli::prepare_heap();
    recto::unbind_thread();
    const int status = recto::cli::run_command_line(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    recto::cli::complain(recto::cause_of(error));
    return recto::cli::kCouldNotRun;
  }
}
