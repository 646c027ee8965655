#pragma once

#include <string>
#include <vector>

#include "support/test.h"

namespace recto::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  std::vector<std::string> lines() const;
};

// Runs the program as a user would: from a shell, in a folder of its own. That folder starts with
// links to the checkout's samples/ and tests/data/.
class Shell {
 public:
  Shell();

  Outcome run(const std::string& script) const;
  // The output of a script that must succeed and say nothing on standard error.
  std::string output_of(const std::string& script) const;

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

 private:
  TemporaryFolder folder_;
};

// Makes hvt.recto, the small reference model.
inline constexpr const char* kImportReference =
    "hvt=data/reference/hvt; recto import $hvt/checkpoint.safetensors --from doc2tex "
    "--config $hvt/config.json --vocab $hvt/vocab.txt -o hvt.recto";

}  // namespace recto::test
