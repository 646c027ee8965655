#pragma once

#include <nlohmann/json.hpp>

namespace recto::cli {

// Members keep the order in which they were added.
using Report = nlohmann::ordered_json;

// For a person; a long list is only counted.
std::string in_a_line(const Report& value);

// On standard output: one line of JSON, or indented "name: value" lines for a person.
void print_report(const Report& report, bool json);

}  // namespace recto::cli
