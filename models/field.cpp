#include "recto/models/field.h"

#include <stdexcept>
#include <utility>

#include <nlohmann/json.hpp>

namespace recto {
namespace {

std::string from_to(int least, int most) {
  return (least == most ? "" : std::to_string(least) + " to ") + std::to_string(most);
}

}  // namespace

Field::Field(const nlohmann::json& value, std::string path)
    : value_(&value), path_(std::move(path)) {}

Field Field::header(const ModelFile& file, const std::string& task) {
  if (file.task() != task) {
    throw std::runtime_error("this is a " + file.task() + " model, not a " + task + " model");
  }
  return Field(file.header());
}

void Field::must(const std::string& requirement) const {
  throw std::runtime_error(path_ + " must " + requirement);
}

bool Field::has(const std::string& name) const {
  return value_->contains(name);
}

Field Field::operator[](const std::string& name) const {
  const std::string path = path_.empty() ? name : path_ + "." + name;
  if (!has(name)) throw std::runtime_error(path + " is missing");
  return Field(value_->at(name), path);
}

int Field::length(int fewest, int most) const {
  if (!value_->is_array() || std::cmp_less(value_->size(), fewest) ||
      std::cmp_greater(value_->size(), most)) {
    must("be a list of " + from_to(fewest, most) + " items");
  }
  return static_cast<int>(value_->size());
}

std::vector<Field> Field::list(int fewest, int most) const {
  const int count = length(fewest, most);
  std::vector<Field> items;
  items.reserve(count);
  for (int i = 0; i < count; ++i) {
    items.emplace_back(value_->at(i), path_ + "[" + std::to_string(i) + "]");
  }
  return items;
}

int Field::number(int least, int most) const {
  if (!value_->is_number_integer() || value_->get<double>() < least ||
      value_->get<double>() > most) {
    must("be a whole number from " + from_to(least, most));
  }
  return value_->get<int>();
}

double Field::real(int least, int most) const {
  if (!value_->is_number() || value_->get<double>() < least || value_->get<double>() > most) {
    must("be a number from " + from_to(least, most));
  }
  return value_->get<double>();
}

std::vector<std::string> Field::strings(int fewest, int most) const {
  for (const Field& item : list(fewest, most)) {
    if (!item.value_->is_string()) item.must("be a string");
  }
  return value_->get<std::vector<std::string>>();
}

bool Field::flag(const std::string& name) const {
  if (!has(name)) return false;
  const Field member = (*this)[name];
  if (!member.value_->is_boolean()) member.must("be true or false");
  return member.value_->get<bool>();
}

Extent Field::extent(int least, int most) const {
  const std::vector<Field> sides = list(2, 2);
  return {sides[0].number(least, most), sides[1].number(least, most)};
}

Extent Field::square_or_extent(int least, int most) const {
  return value_->is_array() ? extent(least, most)
                            : Extent{number(least, most), number(least, most)};
}

int Field::choice(const std::vector<std::string>& choices) const {
  std::string names;
  for (int i = 0; i < std::ssize(choices); ++i) {
    if (*value_ == choices[i]) return i;
    names += (i == 0 ? "\"" : " or \"") + choices[i] + '"';
  }
  must("be " + names);
}

}  // namespace recto
