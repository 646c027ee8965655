#pragma once

#include "recto/models/formula/atoms.h"

namespace recto {

// Where a list of atoms stands.
enum class Place {
  kFormula,  // it is the whole formula
  kInside,
  kName,    // in \mathrm or \operatorname, where spaces part names
  kIndex,   // one of two scripts, which a space staggers: \Lambda^\mu_{\ \nu}
  kBlank,   // in \underline or \boxed, where spaces alone are a blank to fill in
  kStruck,  // in a group after \not, where spaces move the stroke
};

// Keeps the spaces that a person would type, and drops those that only copy the printer's gaps.
// Comes after words_as_text(), since the spaces around words go into their \text.
Atoms tidy_spaces(const Atoms& atoms, Place place);

}  // namespace recto
