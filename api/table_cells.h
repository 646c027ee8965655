#pragma once

// The first step in reading a label table: from its text to rows of cells.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "recto/api/label_table.h"

namespace recto::table {

inline constexpr std::string_view kSeparators = "\t;,|";

struct Line {
  int number = 0;
  std::vector<std::string> cells;
  bool hides_rows = false;  // in a quoted cell of several lines

  std::string cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
  // The number of empty cells at the front.
  std::size_t indent() const;
};

// The folder that a table's names are relative to.
struct Folder {
  std::filesystem::path path;

  std::filesystem::path locate(std::string name) const;
  bool has_file(const std::string& name) const;
  // By its extension, or as the name of a file that is there.
  bool names_image(const std::string& cell) const;
  bool names_image(const Line& line) const;
};

// Whether it ends as an image's name does, before any "#page=".
bool looks_like_image(std::string_view name);

struct Grid {
  char separator = '\t';
  std::vector<Line> lines;  // but for the empty ones
};

// Under the separator that gives most rows an image's name and a further cell.
Grid split(std::string_view text, const Folder& folder, LabelKind kind);

}  // namespace recto::table
