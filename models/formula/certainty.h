#pragma once

#include <span>
#include <string>
#include <vector>

#include "recto/nn/beam_search.h"

namespace recto {

// For each token, and then for the end if it came: the chance that the network gave to it, or to
// another token that would have led to the same symbols, such as a space or a synonym.
std::vector<float> token_certainties(const Hypothesis& hypothesis,
                                     std::span<const std::string> vocabulary);

}  // namespace recto
