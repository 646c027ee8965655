#pragma once

#include <stdexcept>

namespace recto {

// A fault of the machine and not of the page that was being read: a helper program that is missing
// or was killed, no memory, no file descriptors. The page gets no record, so a later run reads it.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace recto
