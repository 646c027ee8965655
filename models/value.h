#pragma once

#include <string>
#include <variant>
#include <vector>

namespace recto {

struct Value;
struct Member;

using List = std::vector<Value>;
using Object = std::vector<Member>;  // in the order in which they are written

// Part of a result, in the form that records have: what JSON can hold.
struct Value : std::variant<std::string, float, int, bool, List, Object> {
  using variant::variant;
};

struct Member {
  std::string name;
  Value value;
};

}  // namespace recto
