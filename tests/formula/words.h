#pragma once

#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace recto::test {

inline constexpr int kUnknownToken = 2;

inline std::vector<std::string> words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace recto::test
