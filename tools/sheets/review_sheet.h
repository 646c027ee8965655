#pragma once

#include <string>
#include <vector>

#include "recto/models/formula/reader.h"
#include "recto/sheets/sheet.h"

namespace recto {

struct SheetFormula {
  std::string name;  // as the saved table is to have it: any bytes
  FormulaResult result;
  std::string jpeg;  // from sheet_picture()
};

// One self-contained HTML page with each image beside its result, the least sure first. A person
// corrects the LaTeX on it, and saves a table for `recto eval formula`. Formulas of a confidence
// under `review_below` are flagged.
std::string review_sheet(std::vector<SheetFormula> formulas, float review_below = 0);

}  // namespace recto
