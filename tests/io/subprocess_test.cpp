#ifndef RECTO_MINIMAL

#include "recto/io/codecs/subprocess.h"

#include <sys/wait.h>

#include <csignal>

#include "recto/io/codecs/codecs.h"
#include "recto/io/machine_error.h"
#include "support/test.h"

namespace recto::codecs {
namespace {

using namespace std::chrono_literals;

Subprocess shell(const std::string& script, Patience patience = {}) {
  return {{"sh", "-c", script}, File::in_memory(), patience};
}

TEST_CASE("a program's output, messages and status are kept apart, however long") {
  Subprocess process = shell("head -c 200000 /dev/zero >&2; echo page; exit 3");
  CHECK(process.read_rest() == "page\n");
  const int status = process.wait();
  CHECK(WEXITSTATUS(status) == 3);
  CHECK(process.messages().size() == 200000);
}

TEST_CASE("a program that is missing or does nothing is a fault of the machine") {
  CHECK_THROWS_AS(Subprocess({"recto-has-no-such-helper"}, File::in_memory()), MachineError);
  CHECK_THROWS_AS(shell("kill -STOP $$", {.idle = 100ms}).wait(), MachineError);
}

TEST_CASE("a program that computes without end blames its input") {
  CHECK_THROWS_AS(shell("while :; do :; done", {.busy = 50ms}).wait(), BadImage);
}

TEST_CASE("a program ends with its object") {
  pid_t id = 0;
  {
    Subprocess process = shell("printf %10d $$; exec sleep 1000");
    std::string text(10, ' ');
    process.read(text.data(), text.size());
    id = std::stoi(text);
    CHECK(::kill(id, 0) == 0);
  }
  CHECK(::kill(id, 0) == -1);
}

}  // namespace
}  // namespace recto::codecs

#endif
