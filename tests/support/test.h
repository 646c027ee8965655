#pragma once

// What every test file includes: Catch2, in either major version, and a few helpers.
#if RECTO_CATCH2_MAJOR >= 3
#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_all.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <filesystem>
#include <optional>
#include <span>
#include <string>

#include "recto/io/array.h"

namespace recto::test {

#if RECTO_CATCH2_MAJOR >= 3
using Catch::Approx;
// For CHECK_THROWS_WITH and CHECK_THAT.
inline auto mentions(const std::string& text) {
  return Catch::Matchers::ContainsSubstring(text);
}
#else
using Catch::Detail::Approx;
inline auto mentions(const std::string& text) {
  return Catch::Matchers::Contains(text);
}
#endif

// A path in the checkout, such as "tests/data/reference" or "samples/pages".
std::filesystem::path source_path(const std::filesystem::path& relative);

// A path under ../shared/data. If it is absent, says that the test was skipped and gives nothing.
std::optional<std::filesystem::path> shared_data(const std::filesystem::path& relative);

// Infinite if the sizes differ or a value is NaN.
float max_difference(std::span<const float> a, std::span<const float> b);

// Reads a C-order NumPy file of float32 or int32; integers become floats.
Array read_npy(const std::filesystem::path& path);

// An empty folder that is removed, with all it holds, at the end of its scope.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace recto::test
