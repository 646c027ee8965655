#pragma once

#include "recto/models/formula/atoms.h"

namespace recto {

// Gives both of a pair of delimiters the size of the larger. One with no partner stays as it is.
void pair_delimiters(Atoms& atoms);

}  // namespace recto
