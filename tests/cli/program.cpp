#include "cli/program.h"

#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

#include "recto/io/file.h"

namespace recto::test {

std::vector<std::string> Outcome::lines() const {
  std::istringstream text(out);
  std::vector<std::string> result;
  for (std::string line; std::getline(text, line);) result.push_back(line);
  return result;
}

Shell::Shell() {
  std::filesystem::create_symlink(source_path("samples"), folder_ / "samples");
  std::filesystem::create_symlink(source_path("tests/data"), folder_ / "data");
}

Outcome Shell::run(const std::string& script) const {
  setenv("RECTO_BUILD", RECTO_BUILD_DIR, 1);
  setenv("RECTO_FOLDER", folder_.path().c_str(), 1);
  const std::string command = R"(PATH="$RECTO_BUILD:$PATH"; cd "$RECTO_FOLDER" && ()" + script +
                              "\n) </dev/null >.out 2>.err";
  const int status = std::system(command.c_str());
  return {WEXITSTATUS(status), read_file(folder_ / ".out"), read_file(folder_ / ".err")};
}

std::string Shell::output_of(const std::string& script) const {
  const Outcome outcome = run(script);
  INFO(script << "\n" << outcome.err);
  REQUIRE(outcome.status == 0);
  REQUIRE(outcome.err.empty());
  return outcome.out;
}

}  // namespace recto::test
