#pragma once

#include "recto/models/formula/lexer.h"
#include "recto/models/formula/math_node.h"

namespace recto {

// Reads LaTeX as people write it, and forgives: what is left open is closed, and an unknown command
// is an <merror> with its name. Equation numbers, and the marks around a formula such as \[ and \],
// leave nothing. Throws only if groups are nested more deeply than TeX allows.
MathNode parse_latex(Lexer lexer);

}  // namespace recto
