#include <cmath>
#include <set>
#include <string>

#include "recto/bench/cases.h"
#include "recto/tensor/cpu.h"
#include "recto/tensor/reference.h"
#include "support/test.h"

namespace recto::bench {
namespace {

// Returns the checksum that every instruction set and every number of threads has agreed on.
std::uint64_t check_everywhere(const Case& which) {
  INFO(which.name());
  const Outputs first = run_once(which, *make_cpu_backend(), 1);
  CHECK(relative_error(first, run_once(which, *make_reference_backend(), 1)) <= kTolerance);
  for (const Isa isa : supported_isas()) {
    for (const int threads : {1, 2, 5}) {
      if (isa == Isa::kScalar && threads == 2) continue;  // slow, and blocked like the others
      INFO(isa_name(isa) << " on " << threads << " threads");
      CHECK(checksum(run_once(which, *make_cpu_backend(isa), threads)) == checksum(first));
    }
  }
  return checksum(first);
}

std::uint64_t check_all(const std::vector<Case>& cases) {
  std::uint64_t combined = 0;
  for (const Case& which : cases) combined = combined * 31 + check_everywhere(which);
  return combined;
}

// The recorded checksums hold every CPU and compiler to the same bytes. A change that alters them
// alters users' results too, and belongs in the changelog.
TEST_CASE("every kernel agrees with the reference, and gives the same bytes everywhere") {
  CHECK(check_all(edge_cases()) == 0xbf69cd53f74f82faU);
}

TEST_CASE("whole networks agree with the reference, and give the same bytes everywhere") {
  CHECK(check_all({{"compact_encoder", "23x50"},
                   {"compact_decoder", "13x4x3"},
                   {"convnext_atto", "45x70"}}) == 0xd24bbdaa595de0ebU);
}

TEST_CASE("the edge cases leave no operation out") {
  std::set<std::string> tried;
  for (const Case& which : edge_cases()) tried.insert(which.op);
  for (const Operation& operation : backend_operations()) {
    CHECK(tried.contains(std::string(operation.name)));
  }
}

TEST_CASE("the comparison notices a wrong value, a NaN and a stray write") {
  CHECK(relative_error({{1, 2}, {4, 1}}, {{1, 2}, {4, 0}}) == 0.25);
  CHECK(relative_error({{std::nanf("")}}, {{1}}) > kTolerance);
  CHECK(relative_error({{1}}, {{1, 1}}) > kTolerance);

  const auto backend = make_cpu_backend();
  Trial trial(*backend, 1);
  trial.output({1, 1, 3}).data[3] = 0;
  CHECK_THROWS_WITH(trial.outputs(), test::mentions("outside"));
}

}  // namespace
}  // namespace recto::bench
