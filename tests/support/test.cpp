#include "support/test.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <sstream>
#include <system_error>

#include "recto/io/bytes.h"
#include "recto/io/file.h"

namespace recto::test {

std::filesystem::path source_path(const std::filesystem::path& relative) {
  return RECTO_SOURCE_DIR / relative;
}

std::optional<std::filesystem::path> shared_data(const std::filesystem::path& relative) {
  const std::filesystem::path path = source_path("../shared/data") / relative;
  if (std::filesystem::exists(path)) return path;
  WARN("skipped: ../shared/data/" << relative.string() << " is absent");
  return std::nullopt;
}

float max_difference(std::span<const float> a, std::span<const float> b) {
  constexpr float kInfinite = std::numeric_limits<float>::infinity();
  if (a.size() != b.size()) return kInfinite;
  float largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const float difference = a[i] == b[i] ? 0 : std::abs(a[i] - b[i]);
    if (std::isnan(difference)) return kInfinite;
    largest = std::max(largest, difference);
  }
  return largest;
}

Array read_npy(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  REQUIRE(bytes.starts_with("\x93NUMPY"));
  const std::string header = bytes.substr(0, 10 + load<std::uint16_t>(bytes, 8));
  Array array;
  std::istringstream extents(header.substr(header.rfind('(') + 1));
  for (int extent = 0; extents >> extent; extents.ignore()) array.shape.push_back(extent);
  REQUIRE(bytes.size() == header.size() + 4 * element_count(array.shape));
  const bool is_float = header.find("<f4") != std::string::npos;
  for (std::size_t at = header.size(); at < bytes.size(); at += 4) {
    array.values.push_back(is_float ? load<float>(bytes, at) : load<std::int32_t>(bytes, at));
  }
  return array;
}

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "recto-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error(errno, std::generic_category(), name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace recto::test
