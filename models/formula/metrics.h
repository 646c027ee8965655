#pragma once

#include <span>
#include <string>
#include <vector>

#include "recto/models/formula/reader.h"

namespace recto {

struct FormulaOutcome {
  std::vector<std::string> expected;
  std::vector<std::string> predicted;
  bool same = false;  // see same_formula()
};

struct FormulaScores {
  int formulas = 0;
  // Corpus BLEU-4 from 0 to 100, as sacreBLEU gives it with no tokeniser.
  double bleu = 0;
  // The mean of 1 - edit distance / longer length, on tokens.
  double edit_similarity = 0;
  double exact_match = 0;
  // The share with the label's symbols and structure, however they are spelt.
  double same = 0;
};

// The formulas whose labels have from `shortest` to `longest` tokens.
struct LengthScores {
  int shortest = 0;
  int longest = 0;
  FormulaScores scores;
};

// Labels that are space-separated tokens meet the results' tokens exactly as they stand. A table of
// ordinary LaTeX meets the results' `latex`, both as formula_symbols(), so spelling is no error.
std::vector<FormulaOutcome> pair_with_labels(std::span<const std::string> labels,
                                             std::span<const FormulaResult> results);

FormulaScores score_formulas(std::span<const FormulaOutcome> outcomes);

// Up to 25, 50, 75 and 100 tokens, and the rest. Empty ranges are left out.
std::vector<LengthScores> score_by_length(std::span<const FormulaOutcome> outcomes);

}  // namespace recto
