#pragma once

// recto inside another program: see docs/cpp.md.

#include "recto/api/model.h"
#include "recto/models/formula/compare.h"
#include "recto/models/formula/mathml.h"
#include "recto/models/formula/reader.h"
#include "recto/models/layout/classifier.h"

namespace recto {

using FormulaModel = Model<FormulaReader>;

class LayoutModel : public Model<LayoutClassifier> {
 public:
  using Model::Model;

  // In the order of a result's probabilities.
  const std::vector<std::string>& labels() const { return reader().labels(); }
};

}  // namespace recto
