#include "recto/io/label_table.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include "recto/io/decode.h"
#include "recto/io/file.h"

namespace recto {
namespace {

struct Line {
  int number = 0;
  std::vector<std::string> cells;
};

std::string trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\n", "\u00a0", "\u200b", "\ufeff"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return std::string(text);
}

// Takes a cell in CSV's quotes from the front of `text`. Anything less than a well-formed one is
// left alone, since a typed table may have quotes that mean only themselves.
std::optional<std::string> take_quoted(std::string_view& text, char separator, LabelKind kind) {
  const std::size_t open = text.find_first_not_of(' ');
  if (open == std::string_view::npos || text[open] != '"') return std::nullopt;
  const bool is_token = kind == LabelKind::kFormula && text.substr(open).starts_with("\" ");
  if (is_token && separator == '\t') return std::nullopt;
  std::string cell;
  for (std::size_t i = open + 1; i < text.size(); ++i) {
    if (text[i] == '\n' && kind == LabelKind::kFormula) break;
    if (text[i] != '"' || text.substr(++i).starts_with('"')) {
      cell += text[i];
      continue;
    }
    const std::size_t end = std::min(text.find_first_not_of(' ', i), text.size());
    if (end < text.size() && text[end] != separator && text[end] != '\n') break;
    text.remove_prefix(end);
    return cell;
  }
  return std::nullopt;
}

// Rows without their leading empty cells, and so without empty rows.
std::vector<Line> split(std::string_view text, char separator, LabelKind kind) {
  const std::string ends{separator, '\n'};
  std::vector<Line> lines;
  for (int number = 1; !text.empty(); ++number) {
    Line line{number, {}};
    for (bool more = true; more;) {
      std::optional<std::string> cell = take_quoted(text, separator, kind);
      const std::size_t end = std::min(text.find_first_of(ends), text.size());
      cell = trimmed(cell ? std::string_view(*cell) : text.substr(0, end));
      if (!cell->empty() || !line.cells.empty()) line.cells.push_back(std::move(*cell));
      more = text.substr(end).starts_with(separator);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    if (!line.cells.empty()) lines.push_back(std::move(line));
  }
  return lines;
}

bool is_file(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent);
}

std::filesystem::path locate(const std::filesystem::path& folder, std::string name) {
  if (name.find('\\') != std::string::npos && !is_file(folder / name)) {
    std::ranges::replace(name, '\\', '/');
  }
  // The "./" keeps a file called "-" from meaning standard input.
  return (folder.empty() && name == "-" ? "." : folder) / name;
}

constexpr std::string_view kPageMark = "#page=";

// The file and the page that a row's name stands for.
std::pair<std::string, int> split_page(const std::string& name) {
  const std::size_t mark = name.rfind(kPageMark);
  if (mark == std::string::npos) return {name, 0};
  const char* end = name.data() + name.size();
  int page = 0;
  const bool valid = std::from_chars(&name[mark + kPageMark.size()], end, page).ptr == end;
  if (!valid || page < 1) return {name, 0};
  return {name.substr(0, mark), page};
}

// The rows from the first that names an image, under the separator that finds most such rows.
// What comes before is a title or a header.
std::vector<Line> find_rows(std::string_view text, const std::filesystem::path& folder,
                            LabelKind kind, char& separator) {
  const auto names_image = [&](const Line& line) {
    const std::string file = split_page(line.cells[0]).first;
    return has_image_extension(file) || is_file(locate(folder, file));
  };
  std::vector<Line> best;
  std::ptrdiff_t most = 0;
  for (const char candidate : {'\t', ';', ',', '|'}) {
    std::vector<Line> lines = split(text, candidate, kind);
    const auto count = std::ranges::count_if(
        lines, [&](const Line& line) { return line.cells.size() > 1 && names_image(line); });
    if (count > most) {
      most = count;
      best = std::move(lines);
      separator = candidate;
    }
  }
  const auto first = std::ranges::find_if(best, names_image);
  const std::vector<std::string> header =
      first == best.begin() ? std::vector<std::string>{} : std::prev(first)->cells;
  best.erase(best.begin(), first);
  // Tables that were joined repeat their header.
  std::erase_if(best, [&](const Line& line) { return line.cells == header; });
  return best;
}

}  // namespace

std::vector<LabelRow> read_label_table(const std::filesystem::path& table, LabelKind kind) {
  const std::string text = read_text(table);
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error(table.string() + " is not text: save it as CSV or TSV in UTF-8");
  }
  char separator = '\t';
  const std::vector<Line> lines = find_rows(text, table.parent_path(), kind, separator);
  if (lines.empty()) {
    throw std::runtime_error(table.string() +
                             " has no row with an image's file name first and its label second, "
                             "separated by a tab, comma or semicolon");
  }
  std::vector<LabelRow> rows;
  rows.reserve(lines.size());
  for (const auto& [number, cells] : lines) {
    const auto [file, page] = split_page(cells[0]);
    const LabelRow& row =
        rows.emplace_back(LabelRow{number, cells[0], locate(table.parent_path(), file),
                                   cells.size() > 1 ? cells[1] : "", page});
    if (cells.size() < 2 || (row.label.empty() && kind == LabelKind::kClass)) {
      throw std::runtime_error(row_location(table, row) + ": " + row.name + " has no label");
    }
    if (kind == LabelKind::kFormula && separator != '\t' && cells.size() != lines[0].cells.size()) {
      throw std::runtime_error(row_location(table, row) +
                               ": the number of columns changes; quote formulas that hold '" +
                               separator + "', or separate the columns with tabs");
    }
  }
  return rows;
}

std::string row_name(const std::string& file, int page) {
  return page > 0 ? file + std::string(kPageMark) + std::to_string(page) : file;
}

PageKey page_key(const std::filesystem::path& file, int page) {
  return {std::filesystem::weakly_canonical(file), std::max(page, 1)};
}

std::optional<int> find_class(std::span<const std::string> classes, const std::string& label) {
  auto found = std::ranges::find(classes, label);
  if (found == classes.end()) {
    found = std::ranges::find_if(classes, [&](const std::string& name) {
      return strcasecmp(name.c_str(), label.c_str()) == 0;
    });
  }
  if (found == classes.end()) return std::nullopt;
  return static_cast<int>(found - classes.begin());
}

std::string row_location(const std::filesystem::path& table, const LabelRow& row) {
  return table.string() + ", row " + std::to_string(row.line);
}

}  // namespace recto
