#pragma once

#include "recto/models/formula/math_node.h"

namespace recto {

// What lies between & and \\, row by row.
struct MathRow {
  std::vector<MathNode> cells;
  bool is_ruled = false;  // above
};

// The rows as `environment` sets them. `columns` is the list of an array, such as "l|c".
MathNode math_table(std::vector<MathRow> rows, std::string_view environment,
                    std::string_view columns = "");

}  // namespace recto
