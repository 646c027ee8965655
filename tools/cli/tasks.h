#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "commands.h"
#include "recto/models/reader.h"

namespace recto::cli {

// One of a task's own options, and where its value goes.
struct TaskOption {
  struct Count {
    int* value;
    int most;

    int& operator*() const { return *value; }
  };
  // An option of the model is taken by eval and explain too.
  enum Scope { kModel, kOwnCommand };

  std::string name;
  std::variant<bool*, Count, float*, std::string*> value;  // a float is a chance; text is a file
  std::string help;
  Scope scope = kOwnCommand;
  std::string needs{};  // another option's name
};

// All that the program does for one kind of model. It holds the values of its options.
class Task {
 public:
  struct About {
    std::string name;
    std::string summary;
    std::string examples;
    std::vector<std::string> selftest_images;
  };

  explicit Task(About its) : about(std::move(its)) {}
  virtual ~Task() = default;

  virtual std::vector<TaskOption> options() = 0;
  // These two give the exit status.
  virtual int read(const ReadCommand& command) const = 0;
  virtual int evaluate(const EvalCommand& command) const;
  // The HTML page about one page of an input.
  virtual std::string explain(const EngineOptions& engine, const std::string& input) const;
  virtual Trace trace(const TraceCommand& command) const = 0;
  // The fields of one file's record.
  virtual Object describe(const EngineOptions& engine, const std::string& file) const = 0;

  const About about;
};

const std::vector<std::unique_ptr<Task>>& tasks();
// Throws if there is none.
const Task& find_task(const std::string& name);

}  // namespace recto::cli
