#pragma once

#include <memory>

#include "recto/tensor/backend.h"

namespace recto {

// Every operation as plain loops in double precision: what the kernels are tested against, and the
// place to read what an operation means. It is slow, and its last bits may differ between systems.
std::unique_ptr<Backend> make_reference_backend();

}  // namespace recto
