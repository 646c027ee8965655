#include "recto/tensor/profile.h"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <utility>
#include <vector>

namespace recto {

OperationCost& OperationCost::operator+=(const OperationCost& other) {
  calls += other.calls;
  seconds += other.seconds;
  multiply_adds += other.multiply_adds;
  return *this;
}

OperationCost total_cost(const Profile& profile) {
  OperationCost total;
  for (const auto& [operation, cost] : profile) total += cost;
  return total;
}

void print_profile(const Profile& profile, std::ostream& out) {
  std::vector<std::pair<std::string_view, OperationCost>> rows(profile.begin(), profile.end());
  std::sort(rows.begin(), rows.end(),
            [](const auto& a, const auto& b) { return a.second.seconds > b.second.seconds; });
  const double seconds = total_cost(profile).seconds;

  std::ostringstream table;
  table << "  operation              calls         ms   share    Gop/s\n" << std::fixed;
  for (const auto& [operation, cost] : rows) {
    table << "  " << std::left << std::setw(20) << operation << std::right << std::setw(8)
          << cost.calls << std::setprecision(3) << std::setw(11) << cost.seconds * 1e3
          << std::setprecision(1) << std::setw(7) << 100 * cost.seconds / seconds << '%';
    if (cost.multiply_adds > 0) table << std::setw(9) << 2e-9 * cost.multiply_adds / cost.seconds;
    table << '\n';
  }
  out << table.str();
}

Stopwatch::Stopwatch(Profile* profile, std::string_view operation, double multiply_adds) {
  if (profile == nullptr) return;
  cost_ = &(*profile)[operation];
  *cost_ += {.calls = 1, .multiply_adds = multiply_adds};
  start_ = std::chrono::steady_clock::now();
}

Stopwatch::~Stopwatch() {
  if (cost_ == nullptr) return;
  cost_->seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace recto
