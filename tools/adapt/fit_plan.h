#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "recto/api/label_table.h"
#include "recto/models/layout/classes.h"

namespace recto {

// What a table of labels asks of a model.
struct FitPlan {
  bool new_classes = false;           // the table's own, in place of the model's
  std::vector<std::string> labels;    // of the fitted model
  std::vector<LabelRow> rows;         // each page once
  std::vector<int> classes;           // of each row, as an index into `labels`
  bool averages_with_mirror = false;  // as the fitted model will

  // None for new classes, whatever they are called.
  Reflections reflections() const;
};

// The classes are new if `new_classes` says so, or if none of them is among the model's. Throws,
// naming the row, for a misspelt class, a missing file or a page with two labels.
FitPlan plan_fit(const std::filesystem::path& table, const ModelClasses& model, bool new_classes);

}  // namespace recto
