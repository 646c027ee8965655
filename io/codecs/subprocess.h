#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

#include "recto/io/file.h"

namespace recto::codecs {

// How long a program may go without any output.
struct Patience {
  // In its own CPU time. Its input is then to blame, which gives a BadImage.
  std::chrono::milliseconds busy = std::chrono::minutes(2);
  // Using no CPU either. It is then stopped, or waits for a disk, which gives a MachineError.
  std::chrono::milliseconds idle = std::chrono::seconds(30);
};

// Another program, which never outlives this object or this process. It writes to pipes, on which a
// limit on file size has no effect. Failure to start it is a MachineError.
class Subprocess {
 public:
  Subprocess(std::vector<std::string> arguments, const File& input, Patience patience = {});
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;
  ~Subprocess();

  // From its standard output. Fewer bytes than were asked for only at the end.
  std::size_t read(void* target, std::size_t size);
  std::string read_rest();
  // Drops any further output, and gives the status as waitpid(2) does.
  int wait();
  // What it has written to standard error.
  const std::string& messages() const { return messages_; }

 private:
  struct Pipe;
  Subprocess(std::vector<std::string> arguments, const File& input, Patience patience, Pipe output,
             Pipe errors, Pipe lifeline);

  bool await_output();
  void read_messages();

  std::string name_;
  Patience patience_;
  File output_;
  File errors_;
  File lifeline_;
  bool output_is_open_ = true;
  bool errors_is_open_ = true;
  std::string messages_;
  pid_t id_ = 0;
};

}  // namespace recto::codecs
