#pragma once

// The second step in reading a label table: which rows are data, and which columns mean what.

#include <optional>
#include <span>
#include <stdexcept>

#include "recto/api/table_cells.h"

namespace recto::table {

// Rows under one header. Tables that were joined have several.
struct Section {
  Line header;            // with no cells if there is none
  bool is_named = false;  // the header says which column is the label
  std::size_t file = 0;
  std::size_t label = 1;
  std::optional<std::size_t> page{};
  std::optional<std::size_t> error{};  // of recto's own records
  std::vector<Line> lines{};
};

// A fault at a row. The message does not yet name the table or the row.
struct RowError : std::runtime_error {
  RowError(const Line& line, const std::string& cause)
      : std::runtime_error(cause), number(line.number) {}
  int number;
};

// None is empty. Throws a RowError where the column of the labels is in doubt.
std::vector<Section> find_sections(std::span<const Line> lines, const Folder& folder,
                                   LabelKind kind, std::span<const std::string> classes);

}  // namespace recto::table
