#include "report.h"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "recto/api/record.h"

namespace recto::cli {
namespace {

constexpr std::size_t kLongestList = 16;

std::string compact(const Report& value) {
  return value.dump(-1, ' ', false, Report::error_handler_t::replace);
}

void print_members(const Report& object, const std::string& indent) {
  for (auto member = object.begin(); member != object.end(); ++member) {
    std::cout << indent << printable(member.key()) << ':';
    if (member->is_object()) {
      std::cout << '\n';
      print_members(*member, indent + "  ");
    } else if (member->is_array() && !member->empty() && member->front().is_object()) {
      std::cout << '\n';
      for (const Report& item : *member) std::cout << indent << "  - " << in_a_line(item) << '\n';
    } else {
      std::cout << ' ' << in_a_line(*member) << '\n';
    }
  }
}

}  // namespace

std::string in_a_line(const Report& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) {
    std::ostringstream digits;
    digits << value.get<double>();
    return digits.str();
  }
  if (!value.is_structured()) return compact(value);
  if (value.is_array() && value.size() > kLongestList)
    return std::to_string(value.size()) + " entries";
  std::string text;
  for (auto item = value.begin(); item != value.end(); ++item) {
    if (!text.empty()) text += ", ";
    if (value.is_object()) text += printable(item.key()) + " ";
    text += item->is_structured() ? compact(*item) : in_a_line(*item);
  }
  return text;
}

void print_report(const Report& report, bool json) {
  if (json) {
    std::cout << compact(report) << '\n';
  } else {
    print_members(report, "");
  }
}

}  // namespace recto::cli
