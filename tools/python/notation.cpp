#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "binding.h"
#include "recto/models/formula/compare.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/tidy.h"

namespace recto::python {

void bind_notation(nanobind::module_& module) {
  using nanobind::arg;
  module.def("same_formula", &same_formula, arg("latex_a"), arg("latex_b"),
             "Whether both have the same symbols and structure, however they are spelt.");
  module.def("formula_symbols", &formula_symbols, arg("latex"), "What same_formula compares.");
  module.def("mathml", &mathml, arg("latex"));
  module.def(
      "tidy_latex", [](const std::vector<std::string>& tokens) { return tidy_latex(tokens); },
      arg("tokens"));
}

}  // namespace recto::python
