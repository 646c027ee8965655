#pragma once

#include "reader_task.h"
#include "recto/models/formula/reader.h"

namespace recto::cli {

class FormulaTask final : public ReaderTask<FormulaReader> {
 public:
  FormulaTask();

  std::vector<TaskOption> options() override;
  int read(const ReadCommand& command) const override;
  int evaluate(const EvalCommand& command) const override;
  std::string explain(const EngineOptions& engine, const std::string& input) const override;

 private:
  Provenance all_settings() const;
  Object fields_for(const OutputOptions& output, const FormulaReader& reader,
                    const Result& result) const;

  bool mathml_ = false;
  float review_below_ = 0;  // no formula is marked
  std::string sheet_;
  bool force_ = false;
};

}  // namespace recto::cli
