#include "recto/models/formula/math_table.h"

#include <algorithm>
#include <array>

#include "recto/models/formula/notation.h"

namespace recto {
namespace {

struct Environment {
  std::string_view names;
  std::string_view columns = "c";  // over and over
  std::string_view opener = ".";
  std::string_view closer = ".";
  bool is_display = false;
};

constexpr auto kEnvironments = std::to_array<Environment>({
    {"pmatrix", "c", "(", ")"},
    {"bmatrix", "c", "[", "]"},
    {"Bmatrix", "c", R"(\{)", R"(\})"},
    {"vmatrix", "c", "|", "|"},
    {"Vmatrix", "c", R"(\|)", R"(\|)"},
    {"cases dcases", "l", R"(\{)", "."},
    {"rcases", "l", ".", R"(\})"},
    {"aligned align alignat alignedat flalign split", "rl", ".", ".", true},
    {"eqnarray", "rcl", ".", ".", true},
    {"gathered gather multline equation displaymath", "c", ".", ".", true},
});

Environment environment_called(std::string_view name) {
  if (name.ends_with('*')) name.remove_suffix(1);
  const auto* found = std::ranges::find_if(
      kEnvironments, [&](const Environment& known) { return is_among(name, known.names); });
  return found == kEnvironments.end() ? Environment{} : *found;
}

struct Column {
  char side = 'c';
  std::string style{};
};

std::vector<Column> columns_of(std::string_view list) {
  std::vector<Column> columns;
  for (const char letter : list) {
    if (letter == 'l' || letter == 'c' || letter == 'r') columns.push_back({letter});
    if (letter == '|' && !columns.empty()) columns.back().style = "border-right:.06em solid;";
  }
  if (columns.empty()) columns.emplace_back();
  if (list.starts_with('|')) columns.front().style += "border-left:.06em solid;";
  return columns;
}

// Browsers know only the style, and other programs only the attribute.
MathNode cell_of(MathNode content, const Column& column, std::string style) {
  MathNode cell = MathNode::of("mtd", std::move(content));
  style += column.style;
  if (column.side != 'c') {
    const std::string side = column.side == 'l' ? "left" : "right";
    cell.attributes = " columnalign=\"" + side + "\"";
    style += "text-align:-webkit-" + side + ";";
  }
  if (!style.empty()) cell.attributes += " style=\"" + style + "\"";
  return cell;
}

}  // namespace

MathNode math_table(std::vector<MathRow> rows, std::string_view environment,
                    std::string_view columns) {
  const Environment setting = environment_called(environment);
  const std::vector<Column> listed = columns_of(columns.empty() ? setting.columns : columns);
  // A last \\ starts no row, but a rule may follow it.
  const bool ends_empty =
      rows.size() > 1 && rows.back().cells.size() == 1 && rows.back().cells[0].is_empty();
  const bool is_ruled_below = ends_empty && rows.back().is_ruled;
  if (ends_empty) rows.pop_back();

  MathNode table = MathNode{"mtable"}.with(setting.is_display ? R"( displaystyle="true")" : "");
  for (MathRow& row : rows) {
    std::string rules = row.is_ruled ? "border-top:.06em solid;" : "";
    if (is_ruled_below && &row == &rows.back()) rules += "border-bottom:.06em solid;";
    std::vector<MathNode>& cells = table.children.emplace_back(MathNode{"mtr"}).children;
    for (MathNode& content : row.cells) {
      const Column& column = listed[cells.size() % listed.size()];
      // The two sides of an aligned relation are one formula.
      const char* joint = column.side == 'r' ? "padding-right:0;" : "padding-left:0;";
      cells.push_back(
          cell_of(std::move(content), column, setting.columns == "rl" ? rules + joint : rules));
    }
  }
  return fenced(setting.opener, std::move(table), setting.closer);
}

}  // namespace recto
