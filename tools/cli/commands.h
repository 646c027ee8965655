#pragma once

#include <string>

#include "options.h"
#include "recto/io/record.h"
#include "recto/models/formula/reader.h"
#include "recto/models/layout/classifier.h"

// Each command gives its exit status, or throws if it cannot run.
namespace recto::cli {

struct FormulaCommand {
  EngineOptions engine;
  InputOptions input;
  OutputOptions output;
  FormulaOptions reading;
  bool mathml = false;
  float review_below = 0;  // no formula is marked
  std::string sheet;
  bool force = false;
};
int run(const FormulaCommand& command);
Record::Fields formula_fields(const FormulaResult& result);

struct LayoutCommand {
  EngineOptions engine;
  InputOptions input;
  OutputOptions output;
  bool raw = false;
  float review_below = 0;  // no page is marked
  std::string summary;
};
int run(const LayoutCommand& command);
Record::Fields layout_fields(const LayoutClassifier& classifier, const LayoutResult& result);

struct FitCommand {
  EngineOptions engine;
  std::string table;
  std::string output;
  std::string layers = "auto";
  bool new_classes = false;
  bool force = false;
  bool json = false;
};
int run(const FitCommand& command);

struct SuggestCommand {
  EngineOptions engine;
  InputOptions input;
  int count = 20;
  std::string strategy = "entropy";
  unsigned seed = 0;
  std::string labelled;
  std::string sheet;
  bool force = false;
  bool json = false;
  bool csv = false;
};
int run(const SuggestCommand& command);

struct EvalCommand {
  EngineOptions engine;
  std::string task;
  std::string table;
  FormulaOptions reading;  // only `raw` applies to layouts
  bool json = false;
};
int run(const EvalCommand& command);

struct ExplainCommand {
  EngineOptions engine;
  std::string task;
  std::string image;
  int page = 1;
  FormulaOptions reading;  // only `raw` applies to layouts
  std::string output;
  bool force = false;
};
int run(const ExplainCommand& command);

struct TraceCommand {
  EngineOptions engine;
  std::string image;
  std::string folder;
  bool raw = false;
  int steps = 0;  // up to the end token
};
int run(const TraceCommand& command);

struct ImportCommand {
  std::string checkpoint;
  std::string source;
  std::string config;
  std::string vocabulary;
  std::string labels;
  std::string preparation;  // empty for the default
  std::string output;
  std::string storage = "fp32";
  bool force = false;
};
int run(const ImportCommand& command);

struct InfoCommand {
  std::string model;  // empty for this build and this CPU
  bool json = false;
};
int run(const InfoCommand& command);

struct SelftestCommand {
  EngineOptions engine;
  bool record = false;
};
int run(const SelftestCommand& command);

}  // namespace recto::cli
