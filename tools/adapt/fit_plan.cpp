#include "recto/adapt/fit_plan.h"

#include <algorithm>
#include <map>
#include <stdexcept>

namespace recto {
namespace {

std::string listed(const std::vector<std::string>& labels) {
  std::string text;
  for (const std::string& label : labels) text += (text.empty() ? "" : ", ") + label;
  return text;
}

[[noreturn]] void refuse(const std::filesystem::path& table, const LabelRow& row,
                         const std::string& cause) {
  throw std::runtime_error(row_location(table, row) + ": " + cause);
}

// In sorted order, each as it is first spelt.
std::vector<std::string> classes_in(const std::vector<LabelRow>& rows) {
  std::vector<std::string> labels;
  for (const LabelRow& row : rows) {
    if (!find_class(labels, row.label)) labels.push_back(row.label);
  }
  std::ranges::sort(labels);
  return labels;
}

void check_new_classes(const std::filesystem::path& table, const FitPlan& plan) {
  if (plan.labels.size() < 2) {
    throw std::runtime_error(table.string() + " has the one class \"" + plan.labels.front() +
                             "\", which the model lacks; new classes must be at least two");
  }
  for (std::size_t i = 0; i < plan.rows.size(); ++i) {
    if (std::ranges::count(plan.classes, plan.classes[i]) > 1) continue;
    refuse(table, plan.rows[i],
           "no other page has the class \"" + plan.rows[i].label +
               "\". Correct it if it is misspelt; a new class needs at least two pages");
  }
}

}  // namespace

Reflections FitPlan::reflections() const {
  return new_classes ? Reflections::none(labels.size()) : reflections_of(labels);
}

FitPlan plan_fit(const std::filesystem::path& table, const ModelClasses& model, bool new_classes) {
  const std::vector<LabelRow> rows = read_label_table(table, LabelKind::kClass, model.labels);
  FitPlan plan;
  plan.new_classes = new_classes || std::ranges::none_of(rows, [&](const LabelRow& row) {
                       return find_class(model.labels, row.label).has_value();
                     });
  plan.labels = plan.new_classes ? classes_in(rows) : model.labels;
  plan.averages_with_mirror = model.averages_with_mirror && !plan.new_classes;

  std::map<PageKey, std::size_t> places;
  for (const LabelRow& row : rows) {
    const std::optional<int> label = find_class(plan.labels, row.label);
    if (!label) {
      refuse(table, row,
             "\"" + row.label + "\" is not one of the model's classes (" + listed(plan.labels) +
                 "). If the table's classes are your own, add --new-classes");
    }
    if (!std::filesystem::exists(row.path)) {
      refuse(table, row, "there is no file " + row.path.string());
    }
    const auto [place, is_new] = places.emplace(page_key(row.path, row.page), plan.rows.size());
    if (is_new) {
      plan.rows.push_back(row);
      plan.classes.push_back(*label);
    } else if (plan.classes[place->second] != *label) {
      refuse(
          table, row,
          row.name + " has another label in row " + std::to_string(plan.rows[place->second].line));
    }
  }
  if (plan.new_classes) check_new_classes(table, plan);
  if (plan.rows.size() < 2)
    throw std::runtime_error(table.string() + " must label two pages or more");
  return plan;
}

}  // namespace recto
