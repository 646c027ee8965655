#include "tasks.h"

#include <stdexcept>

#include "formula.h"
#include "layout.h"

namespace recto::cli {

// A new model needs one row here. As a ReaderTask<ItsReader> it has its command, with every option
// for input, output and long jobs, and a place in trace, info and selftest.
const std::vector<std::unique_ptr<Task>>& tasks() {
  static const std::vector<std::unique_ptr<Task>> all = [] {
    std::vector<std::unique_ptr<Task>> rows;
    rows.push_back(std::make_unique<FormulaTask>());
    rows.push_back(std::make_unique<LayoutTask>());
    return rows;
  }();
  return all;
}

const Task& find_task(const std::string& name) {
  for (const auto& task : tasks()) {
    if (task->about.name == name) return *task;
  }
  throw std::runtime_error("this version of recto has no " + name + " models");
}

int Task::evaluate(const EvalCommand& /*command*/) const {
  throw std::runtime_error("there are no measures for " + about.name + " models");
}

std::string Task::explain(const EngineOptions& /*engine*/, const std::string& /*input*/) const {
  throw std::runtime_error("there is no explaining page for " + about.name + " models");
}

int run(const EvalCommand& command) {
  return find_task(command.task).evaluate(command);
}

}  // namespace recto::cli
