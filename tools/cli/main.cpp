#include <csignal>
#include <iostream>

#include "arguments.h"
#include "engine.h"
#include "heap.h"

int main(int argc, char** argv) {
  // Past a limit on file size, a write then fails as it does on a full disk, and can be undone.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    recto::cli::prepare_heap();
    const int status = recto::cli::run_command_line(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return status;
  } catch (const std::exception& error) {
    recto::cli::complain(recto::cause_of(error));
    return recto::cli::kCouldNotRun;
  }
}
