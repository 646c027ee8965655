#include "recto/api/label_table.h"

#include <strings.h>

#include <algorithm>
#include <array>

#include "recto/api/input_files.h"
#include "recto/api/table_columns.h"
#include "recto/io/file.h"
#include "recto/io/utf8.h"

namespace recto {
namespace {

using table::Line;
using table::RowError;
using table::Section;

constexpr std::array<std::string_view, 6> kDittoMarks{"\"",     "''",     "\u3003",
                                                      "\u201c", "\u201d", "\u2033"};

// Without the apostrophe that csv_cell() puts before what a spreadsheet would run.
std::string unguarded(const std::string& cell) {
  const bool guarded = cell.starts_with('\'') && cell.find_first_of("=+-@' ", 1) == 1;
  return guarded ? cell.substr(1) : cell;
}

// The brackets that open, less those that close.
int open_brackets(std::string_view text) {
  int open = 0;
  for (const char c : text) {
    if (c == '(' || c == '[' || c == '{') ++open;
    if (c == ')' || c == ']' || c == '}') --open;
  }
  return open;
}

// Turns the lines of one section into rows, and refuses one that cannot be what it seems.
struct RowReader {
  const Section& section;
  const table::Folder& folder;
  LabelKind kind;
  char separator;

  // Nothing for a row that is not yet labelled, where the kind allows that.
  std::optional<LabelRow> operator()(const Line& line) const {
    check_width(line);
    LabelRow row = located(line);
    check_encoding(line, row);
    const bool has_failed = row.label.empty() ? section.error && !line.cell(*section.error).empty()
                                              : row.label.starts_with("error: ");
    const bool has_cell = section.label < line.cells.size();
    if (has_failed || !has_cell || (row.label.empty() && kind != LabelKind::kFormula)) {
      const bool is_row = line.cells.size() > 1 || folder.names_image(row.name);
      if (kind == LabelKind::kClassOrBlank && is_row) return std::nullopt;
      throw RowError(
          line, row.name + (has_failed ? " has an error in place of a label" : " has no label"));
    }
    check_label(line, row.label);
    return row;
  }

  LabelRow located(const Line& line) const {
    LabelRow row{line.number, line.cell(section.file), {}, line.cell(section.label)};
    if (row.name.empty()) throw RowError(line, "the file's name is missing");
    if (section.page || section.is_named) {
      if (!folder.has_file(row.name)) row.name = unguarded(row.name);
      row.label = unguarded(row.label);
    }
    const InputFile file = named_file(row.name, folder.path);
    if (!file.error.empty() || file.first_page != file.last_page) {
      throw RowError(line, row.name + ": a row names one page, from 1, as in book.pdf#page=3");
    }
    row.path = folder.locate(file.path);
    row.page = file.first_page;
    const std::string page = section.page ? line.cell(*section.page) : "";
    if (page.empty()) return row;
    row.page = page_number(page);
    if (row.page == 0) throw RowError(line, page + " is no page number");
    if (file.first_page > 0 && file.first_page != row.page) {
      throw RowError(line, row.name + " is not page " + page);
    }
    row.name = row_name(file.path, row.page);
    return row;
  }

  // A separator with no quotes around it cuts a formula short, or moves the later cells.
  void check_width(const Line& line) const {
    const bool may_be_cut = kind == LabelKind::kFormula && separator != '\t';
    const std::size_t usual = section.header.indent() + (section.page ? 2 : 1);
    const bool may_move = section.is_named && std::max(section.file, section.label) > usual;
    if (!may_be_cut && !may_move) return;

    const std::size_t named = section.header.cells.size();
    const std::size_t width = line.cells.size();
    const std::size_t first = section.lines.front().cells.size();
    const bool overflows = named > section.label && width > named && !line.cells.back().empty();
    int open_later = 0;
    for (std::size_t column = section.label + 1; column < width; ++column) {
      open_later += open_brackets(line.cells[column]);
    }
    const bool closes_later = open_brackets(line.cell(section.label)) > 0 && open_later < 0;
    const bool is_cut = may_be_cut && (width != first || overflows || closes_later);
    if (is_cut || (may_move && (overflows || width > std::max(named, first)))) {
      throw RowError(line, std::string("the number of columns changes; quote ") +
                               (is_cut ? "formulas" : "cells") + " that hold '" + separator +
                               "', or separate the columns with tabs");
    }
  }

  void check_encoding(const Line& line, const LabelRow& row) const {
    const std::string advice = " is not UTF-8: save the table as UTF-8";
    // A name in another encoding is right if the disk has it so.
    std::error_code absent;
    if (!is_utf8(row.name) && !std::filesystem::is_regular_file(row.path, absent)) {
      throw RowError(line, "the file's name" + advice);
    }
    if (!is_utf8(row.label)) {
      throw RowError(line, (kind == LabelKind::kFormula ? "the formula" : "the class") + advice);
    }
  }

  void check_label(const Line& line, const std::string& label) const {
    if (table::looks_like_image(label)) {
      throw RowError(line, label +
                               " is a file's name, where a label should be: put the file name "
                               "first, or name the columns \"file\" and \"label\" in a header");
    }
    if (kind == LabelKind::kFormula) return;
    if (std::ranges::count(kDittoMarks, label) > 0) {
      throw RowError(line, "the class is a ditto mark: write it out");
    }
    if (label.find('\n') != std::string::npos) throw RowError(line, "the class has several lines");
  }
};

}  // namespace

std::vector<LabelRow> read_label_table(const std::filesystem::path& table, LabelKind kind,
                                       std::span<const std::string> classes) {
  const std::string text = read_text(table);
  if (text.find('\0') != std::string::npos) {
    throw std::runtime_error(table.string() + " is not text: save it as CSV or TSV in UTF-8");
  }
  const table::Folder folder{table.parent_path()};
  const table::Grid grid = table::split(text, folder, kind);
  std::vector<LabelRow> rows;
  try {
    const std::vector<Section> sections = find_sections(grid.lines, folder, kind, classes);
    if (sections.empty()) {
      throw std::runtime_error(table.string() +
                               " has no row with an image's file name first and its label second, "
                               "or under a header with \"file\" and \"label\", "
                               "separated by a tab, comma, semicolon or |");
    }
    for (const Section& section : sections) {
      const RowReader read{section, folder, kind, grid.separator};
      for (const Line& line : section.lines) {
        if (std::optional<LabelRow> row = read(line)) rows.push_back(std::move(*row));
      }
    }
  } catch (const RowError& error) {
    throw std::runtime_error(row_location(table, {error.number, {}, {}, {}}) + ": " + error.what());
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
