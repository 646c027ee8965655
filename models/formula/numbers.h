#pragma once

#include <string>

#include "recto/models/formula/vote.h"

namespace recto {

// Takes each \tag { ... } out of the tokens, and gives what they held, joined by ", ".
std::string take_numbers(Reading& reading);

}  // namespace recto
