#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "recto/io/label_table.h"

namespace recto {

// What a table of labels asks of a model.
struct FitPlan {
  bool new_classes = false;         // the table's own, in place of the model's
  std::vector<std::string> labels;  // of the fitted model
  std::vector<LabelRow> rows;       // each page once
  std::vector<int> classes;         // of each row, as an index into `labels`
};

// The classes are new if `new_classes` says so, or if none of them is among `model_labels`. Throws,
// naming the row, for a misspelt class, a missing file or a page with two labels.
FitPlan plan_fit(const std::filesystem::path& table, const std::vector<std::string>& model_labels,
                 bool new_classes);

}  // namespace recto
