#pragma once

#include <chrono>
#include <iosfwd>
#include <map>
#include <string_view>

namespace recto {

struct OperationCost {
  long calls = 0;
  double seconds = 0;
  double multiply_adds = 0;  // of the plain algorithm, whichever ran

  OperationCost& operator+=(const OperationCost& other);
};

// Where the time went, by the name of the backend's operation.
using Profile = std::map<std::string_view, OperationCost>;

OperationCost total_cost(const Profile& profile);

// A table, dearest operation first.
void print_profile(const Profile& profile, std::ostream& out);

// Adds its own lifetime to a profile, if there is one. `operation` is a literal.
class Stopwatch {
 public:
  Stopwatch(Profile* profile, std::string_view operation, double multiply_adds);
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch();

 private:
  OperationCost* cost_ = nullptr;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace recto
