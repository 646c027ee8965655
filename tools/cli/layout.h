#pragma once

#include "reader_task.h"
#include "recto/models/layout/classifier.h"

namespace recto::cli {

class LayoutTask final : public ReaderTask<LayoutClassifier> {
 public:
  LayoutTask();

  std::vector<TaskOption> options() override;
  int read(const ReadCommand& command) const override;
  int evaluate(const EvalCommand& command) const override;
  std::string explain(const EngineOptions& engine, const std::string& input) const override;

 private:
  float review_below_ = 0;  // no page is marked
  std::string summary_;
};

}  // namespace recto::cli
