#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace recto {

// Formulas hold quotes and commas of their own, so tables of them are read more strictly.
// With kClassOrBlank, rows that are not yet labelled are left out.
enum class LabelKind { kClass, kClassOrBlank, kFormula };

struct LabelRow {
  int line = 0;                // from 1, for messages
  std::string name;            // as the table has it
  std::filesystem::path path;  // found from the table's folder; it may not exist
  std::string label;
  int page = 0;  // from 1 if the name ends as "book.pdf#page=3" does
};

// How a row names a file, or with a `page` above 0 one page of it.
std::string row_name(const std::string& file, int page);

// Equal for any two names of one page.
using PageKey = std::pair<std::filesystem::path, int>;
PageKey page_key(const std::filesystem::path& file, int page);

// A file name and a label on each row, as typed or as a spreadsheet saves them (docs/formats.md).
// Throws, naming the table and the row, if a row has no label or cannot be what it seems, if the
// label's column is in doubt, or if the table has no rows.
// `classes` are labels that tell a first row with a misspelt name from a header.
std::vector<LabelRow> read_label_table(const std::filesystem::path& table, LabelKind kind,
                                       std::span<const std::string> classes = {});

// The index of `label` among `classes`, in any letter case if it is not there as spelt.
std::optional<int> find_class(std::span<const std::string> classes, const std::string& label);

// "labels.tsv, row 7"
std::string row_location(const std::filesystem::path& table, const LabelRow& row);

}  // namespace recto
