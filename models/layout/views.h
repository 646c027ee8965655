#pragma once

#include "recto/io/array.h"

// Other views of a network's input, which is [height, width, 3].
namespace recto {

// Left to right.
Array mirror(Array input);

// Top to bottom.
Array flip(Array input);

// Moved down and to the right. What comes into view repeats the edge.
Array shift(const Array& input, int down, int right);

}  // namespace recto
