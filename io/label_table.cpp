#include "recto/io/label_table.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include "recto/io/decode.h"
#include "recto/io/file.h"
#include "recto/io/utf8.h"

namespace recto {
namespace {

struct Line {
  int number = 0;
  std::vector<std::string> cells;

  std::string cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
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

constexpr std::string_view kSeparators = "\t;,|";
constexpr std::string_view kPageMark = "#page=";

// A number from 1, or else 0.
int page_number(std::string_view text) {
  // A column of numbers with gaps comes back from pandas as "3.0".
  if (text.ends_with(".0")) text.remove_suffix(2);
  int page = 0;
  const bool whole = std::from_chars(text.begin(), text.end(), page).ptr == text.end();
  return whole ? std::max(page, 0) : 0;
}

// The file and the page that a row's name stands for.
std::pair<std::string, int> split_page(const std::string& name) {
  const std::size_t mark = name.rfind(kPageMark);
  const int page =
      mark == std::string::npos ? 0 : page_number(name.substr(mark + kPageMark.size()));
  return {page > 0 ? name.substr(0, mark) : name, page};
}

bool same_in_any_case(const std::string& a, const std::string& b) {
  return strcasecmp(a.c_str(), b.c_str()) == 0;
}

bool names_image(const std::filesystem::path& folder, const std::string& name) {
  const std::string file = split_page(name).first;
  return has_image_extension(file) || is_file(locate(folder, file));
}

struct Grid {
  char separator = '\t';
  std::vector<Line> lines;
};

// Under the separator that gives most rows an image's name and a further cell.
Grid split_best(std::string_view text, const std::filesystem::path& folder, LabelKind kind) {
  Grid best;
  std::ptrdiff_t most = 0;
  for (const char separator : kSeparators) {
    std::vector<Line> lines = split(text, separator, kind);
    const auto count = std::ranges::count_if(lines, [&](const Line& line) {
      return line.cells.size() > 1 && names_image(folder, line.cells[0]);
    });
    if (count > most) {
      most = count;
      best = {separator, std::move(lines)};
    }
  }
  return best;
}

// Whether a cell is an image's name, or starts with one as a row with the wrong separator does.
bool starts_with_image(const std::filesystem::path& folder, const std::string& cell) {
  for (std::size_t end = 1; end < cell.size(); ++end) {
    const bool ends_name = cell[end] == ' ' || kSeparators.find(cell[end]) != std::string::npos;
    if (ends_name && has_image_extension(split_page(cell.substr(0, end)).first)) return true;
  }
  return names_image(folder, cell);
}

bool resembles_file(const std::filesystem::path& folder, const std::string& name) {
  const bool one_word = name.find(' ') == std::string::npos;
  if (one_word && name.find_first_of("/\\.") < name.size() - 1) return true;
  const std::filesystem::path path = locate(folder.empty() ? "." : folder, name);
  std::error_code absent;
  return std::ranges::any_of(std::filesystem::directory_iterator(path.parent_path(), absent),
                             [&](const std::filesystem::path& file) {
                               return file.stem() == path.filename() && has_image_extension(file);
                             });
}

// Takes out the titles and headers, and gives the last of them. A row with any sign of being data
// stays, so that a fault in it is reported.
Line take_header(std::vector<Line>& lines, const std::filesystem::path& folder, LabelKind kind,
                 std::span<const std::string> classes) {
  const auto has_known_label = [&](const Line& line) {
    const std::string& label = line.cells[1];
    if (kind == LabelKind::kFormula && label.find_first_of("\\{^=+") != std::string::npos) {
      return true;
    }
    return find_class(classes, label) || std::ranges::any_of(lines, [&](const Line& other) {
             return other.cells[0] != line.cells[0] && same_in_any_case(other.cell(1), label);
           });
  };
  const auto first = std::ranges::find_if(lines, [&](const Line& line) {
    if (starts_with_image(folder, line.cells[0])) return true;
    if (line.cell(1).empty() && line.cell(2).empty()) return false;
    return resembles_file(folder, line.cells[0]) ||
           (!line.cells[1].empty() && has_known_label(line));
  });
  Line header = first == lines.begin() ? Line{} : *std::prev(first);
  lines.erase(lines.begin(), first);
  // Tables that were joined repeat their header.
  std::erase_if(lines, [&](const Line& line) { return line.cells == header.cells; });
  return header;
}

// Whether the columns are those that --csv writes: path, page, label, confidence and more.
bool has_page_column(const Line& header, const std::vector<Line>& lines) {
  if (!header.cells.empty()) return same_in_any_case(header.cell(1), "page");
  return std::ranges::all_of(lines,
                             [](const Line& line) {
                               return line.cell(1).empty() || page_number(line.cell(1)) > 0;
                             }) &&
         std::ranges::any_of(lines, [](const Line& line) {
           return line.cell(3).starts_with("0.") || line.cell(3).starts_with("0,");
         });
}

// Without the apostrophe that csv_cell() puts before what a spreadsheet would run.
std::string unguarded(const std::string& cell) {
  const bool guarded = cell.starts_with('\'') && cell.find_first_of("=+-@' ", 1) == 1;
  return guarded ? cell.substr(1) : cell;
}

[[noreturn]] void refuse(const std::filesystem::path& table, const LabelRow& row,
                         const std::string& cause) {
  throw std::runtime_error(row_location(table, row) + ": " + cause);
}

LabelRow row_of(const std::filesystem::path& table, const Line& line, bool page_column) {
  LabelRow row{line.number, line.cells[0], {}, line.cell(1)};
  if (page_column) {
    const int page = page_number(line.cell(1));
    if (page == 0 && !line.cell(1).empty()) refuse(table, row, line.cell(1) + " is no page number");
    row.name = row_name(unguarded(line.cells[0]), page);
    row.label = unguarded(line.cell(2));
  }
  const auto [file, page] = split_page(row.name);
  row.path = locate(table.parent_path(), file);
  row.page = page;
  return row;
}

void check_encoding(const std::filesystem::path& table, const LabelRow& row, LabelKind kind) {
  const std::string advice = " is not UTF-8: save the table as UTF-8";
  // A name in another encoding is right if the disk has it so.
  if (!is_utf8(row.name) && !is_file(row.path)) refuse(table, row, "the file's name" + advice);
  if (!is_utf8(row.label)) {
    refuse(table, row, (kind == LabelKind::kFormula ? "the formula" : "the class") + advice);
  }
}

}  // namespace

std::vector<LabelRow> read_label_table(const std::filesystem::path& table, LabelKind kind,
                                       std::span<const std::string> classes) {
  const std::string text = read_text(table);
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error(table.string() + " is not text: save it as CSV or TSV in UTF-8");
  }
  auto [separator, lines] = split_best(text, table.parent_path(), kind);
  const Line header = take_header(lines, table.parent_path(), kind, classes);
  if (lines.empty()) {
    throw std::runtime_error(table.string() +
                             " has no row with an image's file name first and its label second, "
                             "separated by a tab, comma, semicolon or |");
  }
  const bool page_column = has_page_column(header, lines);
  std::vector<LabelRow> rows;
  rows.reserve(lines.size());
  for (const Line& line : lines) {
    LabelRow row = row_of(table, line, page_column);
    check_encoding(table, row, kind);
    if (line.cells.size() < 2 || (row.label.empty() && kind != LabelKind::kFormula)) {
      const bool name_alone = line.cells.size() > 1 || names_image(table.parent_path(), row.name);
      if (kind == LabelKind::kClassOrBlank && name_alone) continue;
      refuse(table, row, row.name + " has no label");
    }
    if (kind == LabelKind::kFormula && separator != '\t' &&
        line.cells.size() != lines[0].cells.size()) {
      refuse(table, row,
             std::string("the number of columns changes; quote formulas that hold '") + separator +
                 "', or separate the columns with tabs");
    }
    rows.push_back(std::move(row));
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
    found = std::ranges::find_if(
        classes, [&](const std::string& name) { return same_in_any_case(name, label); });
  }
  if (found == classes.end()) return std::nullopt;
  return static_cast<int>(found - classes.begin());
}

std::string row_location(const std::filesystem::path& table, const LabelRow& row) {
  return table.string() + ", row " + std::to_string(row.line);
}

}  // namespace recto
