#include "recto/api/table_columns.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "recto/api/input_files.h"
#include "recto/io/decode.h"

namespace recto::table {
namespace {

using namespace std::string_view_literals;
using Names = std::span<const std::string_view>;

constexpr std::array kFileNames{"file"sv,  "filename"sv,  "path"sv,     "filepath"sv,
                                "image"sv, "imagename"sv, "imagepath"sv};
constexpr std::array kClassNames{"label"sv, "class"sv, "layout"sv};
constexpr std::array kFormulaNames{"label"sv, "latex"sv, "formula"sv};
constexpr std::array kPageNames{"page"sv, "pagenumber"sv};
constexpr std::array kErrorNames{"error"sv};
constexpr std::array kNoteNames{"note"sv, "notes"sv, "comment"sv, "comments"sv, "confidence"sv};
// Enough to show what a column holds.
constexpr std::size_t kSampleRows = 100;

// "File name" and "file_name" are "filename".
std::string plain_name(const std::string& cell) {
  std::string name;
  for (const unsigned char c : cell) {
    if (c != ' ' && c != '_' && c != '-') name += static_cast<char>(std::tolower(c));
  }
  return name;
}

std::vector<std::size_t> columns_called(Names names, const Line& header) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < header.cells.size(); ++column) {
    if (std::ranges::count(names, plain_name(header.cells[column])) > 0) columns.push_back(column);
  }
  return columns;
}

// Whether the columns are those that --csv writes: path, page, label, confidence and more.
bool has_page_column(const Section& section) {
  if (!section.header.cells.empty()) return plain_name(section.header.cell(1)) == "page";
  return std::ranges::all_of(section.lines,
                             [](const Line& line) {
                               return line.cell(1).empty() || page_number(line.cell(1)) > 0;
                             }) &&
         std::ranges::any_of(section.lines, [](const Line& line) {
           return line.cell(3).starts_with("0.") || line.cell(3).starts_with("0,");
         });
}

class Finder {
 public:
  Finder(std::span<const Line> lines, const Folder& folder, LabelKind kind,
         std::span<const std::string> classes)
      : lines_(lines), folder_(folder), kind_(kind), classes_(classes) {}

  std::vector<Section> sections() const {
    std::vector<Section> sections(1);
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      Section& section = sections.back();
      Line line = aligned(lines_[i], section);
      if (line.hides_rows) {
        throw RowError(line, "a quote (\") opens here and takes in the next rows: remove it");
      }
      if (!section.lines.empty() && line.cells == section.header.cells) continue;
      if (std::optional<Section> named = section_under(i, section.lines.empty())) {
        sections.push_back(std::move(*named));
      } else if (!section.lines.empty() || starts_data(line, section)) {
        section.lines.push_back(std::move(line));
      } else if (!section.is_named) {
        section.header = std::move(line);
      }
    }
    if (!sections.front().lines.empty()) settle_unnamed(sections.front());
    std::erase_if(sections, [](const Section& section) { return section.lines.empty(); });
    return sections;
  }

 private:
  // An indent means nothing where the file's name comes first.
  Line aligned(Line line, const Section& section) const {
    const std::size_t indent = line.indent();
    const bool moves = indent != section.file && section.file == section.header.indent() &&
                       (!section.is_named || folder_.names_image(line.cells[indent]));
    if (moves) {
      line.cells.erase(line.cells.begin(), line.cells.begin() + std::ptrdiff_t(indent));
      line.cells.insert(line.cells.begin(), section.file, "");
    }
    return line;
  }

  // If the line is a header that names the label's column. Amid data it must name the file's too.
  std::optional<Section> section_under(std::size_t index, bool is_at_top) const {
    const Line& header = lines_[index];
    const auto labels =
        columns_called(kind_ == LabelKind::kFormula ? kFormulaNames : kClassNames, header);
    if (labels.empty() || std::ranges::any_of(header.cells, looks_like_image)) return std::nullopt;
    const auto files = columns_called(kFileNames, header);
    if (files.empty() && (!is_at_top || folder_.names_image(header))) return std::nullopt;

    std::optional<std::size_t> file = files.empty() ? std::nullopt : std::optional(files.front());
    for (std::size_t column = header.cells.size(); column-- > 0;) {
      const bool may_be = files.empty() ? std::ranges::count(labels, column) == 0
                                        : std::ranges::count(files, column) > 0;
      if (may_be && has_images(column, lines_.subspan(index + 1))) file = column;
    }
    if (!file) return std::nullopt;

    Section section{header, true, *file, labels.front()};
    for (const std::size_t column : columns_called(kPageNames, header)) {
      if (column != *file && !section.page) section.page = column;
    }
    for (const std::size_t column : columns_called(kErrorNames, header)) section.error = column;
    check_rivals(section, labels);
    return section;
  }

  bool has_images(std::size_t column, std::span<const Line> lines) const {
    return std::ranges::any_of(
        lines.first(std::min(lines.size(), kSampleRows)),
        [&](const Line& line) { return folder_.names_image(line.cell(column)); });
  }

  // Of several columns that could be the label, only "label" in its usual place is beyond doubt.
  static void check_rivals(const Section& section, std::span<const std::size_t> labels) {
    const std::vector<std::string>& names = section.header.cells;
    const std::size_t usual = section.file + (section.page == section.file + 1 ? 2 : 1);
    for (const std::size_t rival : labels.subspan(1)) {
      const bool is_plain = section.label == usual && plain_name(names[usual]) == "label" &&
                            plain_name(names[rival]) != "label";
      if (is_plain) continue;
      throw RowError(section.header, "the columns \"" + names[section.label] + "\" and \"" +
                                         names[rival] + "\" could both be the label: rename one");
    }
  }

  bool is_known_label(const std::string& cell) const {
    if (kind_ == LabelKind::kFormula) return cell.find_first_of("\\{^=+") != std::string::npos;
    return find_class(classes_, cell).has_value();
  }

  // A row with any sign of being data is no title, so that a fault in it is reported.
  bool starts_data(const Line& line, const Section& section) const {
    const std::string name = line.cell(section.file);
    const std::string label = line.cell(section.label);
    if (starts_with_image(name)) return true;
    const auto is_label = [&](const std::string& cell) { return is_known_label(cell); };
    if (folder_.names_image(line) &&
        (section.is_named || std::ranges::any_of(line.cells, is_label))) {
      return true;
    }
    if (label.empty()) return !line.cell(section.label + 1).empty() && resembles_file(name);
    return resembles_file(name) || is_known_label(label) ||
           std::ranges::any_of(lines_, [&](const Line& any) {
             const Line other = aligned(any, section);
             return other.cell(section.file) != name &&
                    find_class(std::span(&label, 1), other.cell(section.label));
           });
  }

  // Whether a cell is an image's name, or starts with one as a row with the wrong separator does.
  bool starts_with_image(const std::string& cell) const {
    for (std::size_t end = 1; end < cell.size(); ++end) {
      const bool ends_name = cell[end] == ' ' || kSeparators.find(cell[end]) != std::string::npos;
      if (ends_name && looks_like_image(cell.substr(0, end))) return true;
    }
    return folder_.names_image(cell);
  }

  bool resembles_file(const std::string& name) const {
    if (name.empty()) return false;
    const bool one_word = name.find(' ') == std::string::npos;
    if (one_word && name.find_first_of("/\\.") < name.size() - 1) return true;
    const std::filesystem::path path = "." / folder_.locate(name);
    std::error_code absent;
    return std::ranges::any_of(std::filesystem::directory_iterator(path.parent_path(), absent),
                               [&](const std::filesystem::path& file) {
                                 return file.stem() == path.filename() && has_image_extension(file);
                               });
  }

  // With no name to go by, the label follows the file, unless a later column could be it as well.
  void settle_unnamed(Section& section) const {
    if (has_page_column(section)) {
      section.page = 1;
      section.label = 2;
    }
    const auto known_labels = [&](std::size_t column) {
      return std::ranges::count_if(
          section.lines, [&](const Line& line) { return is_known_label(line.cell(column)); });
    };
    const auto half = std::ssize(section.lines) / 2;
    const bool is_formula = kind_ == LabelKind::kFormula;
    const bool fits = known_labels(section.label) > (is_formula ? 0 : half);
    const Line& header = section.header;
    const bool has_header = !header.cell(section.label).empty();
    if (fits && (is_formula || !has_header)) return;

    const auto notes = columns_called(kNoteNames, header);
    for (std::size_t column = section.label + 1; column < section.lines[0].cells.size(); ++column) {
      const bool is_unknown =
          !header.cell(column).empty() && std::ranges::count(notes, column) == 0;
      if (known_labels(column) <= half && (fits || !is_unknown)) continue;
      throw RowError(has_header ? header : section.lines[0],
                     "column " + std::to_string(section.label + 1) + " or " +
                         std::to_string(column + 1) +
                         " could be the label: call the right one \"label\" in a header");
    }
  }

  std::span<const Line> lines_;
  const Folder& folder_;
  LabelKind kind_;
  std::span<const std::string> classes_;
};

}  // namespace

std::vector<Section> find_sections(std::span<const Line> lines, const Folder& folder,
                                   LabelKind kind, std::span<const std::string> classes) {
  return Finder(lines, folder, kind, classes).sections();
}

}  // namespace recto::table
