#pragma once

#include <string>
#include <vector>

// The command line as arguments.cpp declares it, for what is generated from it.
namespace recto::cli {

struct OptionUsage {
  std::vector<std::string> names;  // "-o", "--output"; or one such as "PATH", for an operand
  std::string value;               // "FILE", "DIR", "N", "fp32|int8"; empty for a flag
  std::string help;
  bool is_required = false;
  bool repeats = false;

  bool is_operand() const { return names.front().front() != '-'; }
  bool has_choices() const { return value.find('|') != std::string::npos; }
  bool takes_path() const { return value == "FILE" || value == "DIR" || names.front() == "PATH"; }
};

struct Usage {
  std::string name;
  std::string summary;
  std::string footer;
  std::vector<OptionUsage> options;
  std::vector<Usage> commands;
};

// In the man(7) format.
std::string manual_page(const Usage& program);

// `shell` is bash, fish or zsh.
std::string completion_script(const Usage& program, const std::string& shell);

}  // namespace recto::cli
