#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace recto::explain {

// The indices of the `most` greatest values, greatest first, and the leftmost of equals first.
std::vector<int> greatest(std::span<const float> values, std::size_t most);

}  // namespace recto::explain
