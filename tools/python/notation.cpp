#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "binding.h"
#include "recto/models/formula/compare.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/notation.h"
#include "recto/models/formula/symbols.h"
#include "recto/models/formula/tidy.h"

namespace recto::python {
namespace {

int argument_count(std::string_view token) {
  const Role role = role_of(token);
  if (role == Role::kTwoArguments) return 2;
  return role == Role::kOneArgument || role == Role::kOptionAndArgument ? 1 : 0;
}

}  // namespace

void bind_notation(nanobind::module_& module) {
  using nanobind::arg;
  module.def("same_formula", &same_formula, arg("latex_a"), arg("latex_b"),
             "Whether both have the same symbols and structure, however they are spelt.");
  module.def("formula_symbols", &formula_symbols, arg("latex"), "What same_formula compares.");
  module.def("argument_count", &argument_count, arg("token"), "Without an optional one.");
  module.def(
      "takes_option",
      [](std::string_view token) { return role_of(token) == Role::kOptionAndArgument; },
      arg("token"));
  module.def(
      "symbol_text", [](std::string_view token) { return std::string(symbol_of(token).text); },
      arg("token"), "The characters that a symbol prints.");
  module.def("space_width", &space_width, arg("token"),
             "In eighteenths of an em, if it is a space.");
  module.def("symbol_spellings", [] {
    std::vector<std::string_view> spellings;
    for (const auto& entry : symbols_by_spelling()) spellings.push_back(entry.first);
    return spellings;
  });
  module.def(
      "function_names",
      [](bool with_limits) { return with_limits ? kFunctionsWithLimits : kFunctions; },
      arg("with_limits"), "Separated by spaces.");
  module.def("mathml", &mathml, arg("latex"));
  module.def(
      "tidy_latex", [](const std::vector<std::string>& tokens) { return tidy_latex(tokens); },
      arg("tokens"));
}

}  // namespace recto::python
