#pragma once

#include <string>

#include "options.h"

// Each command gives its exit status, or throws if it cannot run.
namespace recto::cli {

// The command that has a task's name. The task itself holds its own options.
struct ReadCommand {
  EngineOptions engine;
  InputOptions input;
  OutputOptions output;
};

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
  bool json = false;
};
int run(const EvalCommand& command);

struct ExplainCommand {
  EngineOptions engine;
  std::string task;
  std::string image;
  int page = 1;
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
  bool force = false;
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
