#include "recto/api/table_cells.h"

#include <algorithm>
#include <optional>

#include "recto/api/input_files.h"
#include "recto/io/decode.h"

namespace recto::table {
namespace {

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

// Without a "#page=" and its numbers at the end.
std::string without_pages(std::string_view name) {
  const std::size_t mark = name.rfind(kPageMark);
  const bool has_pages =
      mark != std::string_view::npos &&
      name.find_first_not_of("0123456789.-", mark + kPageMark.size()) == std::string_view::npos;
  return std::string(has_pages ? name.substr(0, mark) : name);
}

class Splitter {
 public:
  Splitter(std::string_view text, char separator, const Folder& folder, LabelKind kind)
      : text_(text), separator_(separator), folder_(folder), kind_(kind) {}

  std::vector<Line> lines() && {
    std::vector<Line> lines;
    for (int number = 1; !text_.empty(); ++number) {
      Line line{number, {}};
      for (bool more = true; more;) {
        const std::optional<std::string> quoted = take_quoted(line);
        const std::size_t end = end_of_cell(text_);
        line.cells.push_back(trimmed(quoted ? std::string_view(*quoted) : text_.substr(0, end)));
        more = text_.substr(end).starts_with(separator_);
        text_.remove_prefix(std::min(end + 1, text_.size()));
      }
      if (line.indent() < line.cells.size()) lines.push_back(std::move(line));
    }
    return lines;
  }

 private:
  bool ends_cell(char c) const { return c == separator_ || c == '\n'; }

  std::size_t end_of_cell(std::string_view text) const {
    return std::ranges::find_if(text, [&](char c) { return ends_cell(c); }) - text.begin();
  }

  // Takes a cell in CSV's quotes from the front. Anything less than a well-formed one is left
  // alone, since a typed table may have quotes that mean only themselves.
  std::optional<std::string> take_quoted(Line& line) {
    const bool is_formula = kind_ == LabelKind::kFormula;
    const std::size_t open = text_.find_first_not_of(' ');
    if (open == std::string_view::npos || text_[open] != '"') return std::nullopt;
    const bool is_token = is_formula && text_.substr(open).starts_with("\" ");
    if (is_token && separator_ == '\t') return std::nullopt;
    std::string cell;
    for (std::size_t i = open + 1; i < text_.size(); ++i) {
      if (text_[i] == '\n' && is_formula) break;
      if (text_[i] != '"' || text_.substr(++i).starts_with('"')) {
        cell += text_[i];
        continue;
      }
      const std::size_t end = std::min(text_.find_first_not_of(' ', i), text_.size());
      if ((end < text_.size() && !ends_cell(text_[end])) || follows_ditto_mark(cell)) break;
      line.hides_rows = line.hides_rows || has_rows(cell);
      text_.remove_prefix(end);
      return cell;
    }
    return std::nullopt;
  }

  // Whether the quote before `text` fills a cell of its own.
  bool follows_ditto_mark(std::string_view text) const {
    // A formula may well be a comma.
    if (kind_ == LabelKind::kFormula && separator_ != '\t') return false;
    const std::size_t first = text.find_first_not_of(' ');
    return first != std::string_view::npos && ends_cell(text[first]) &&
           (ends_cell(text[text.find_last_not_of(' ')]) || has_rows(text));
  }

  // Whether a line after the first has an image's name as one of several cells.
  bool has_rows(std::string_view text) const {
    for (std::size_t at = text.find('\n'); at < text.size();) {
      const std::string_view rest = text.substr(at + 1);
      const std::size_t end = end_of_cell(rest);
      const bool has_neighbour = text[at] == separator_ || rest.substr(end).starts_with(separator_);
      if (has_neighbour && folder_.names_image(trimmed(rest.substr(0, end)))) return true;
      at += end + 1;
    }
    return false;
  }

  std::string_view text_;
  char separator_;
  const Folder& folder_;
  LabelKind kind_;
};

bool is_file(const std::filesystem::path& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent);
}

}  // namespace

std::size_t Line::indent() const {
  return std::ranges::find_if_not(cells, &std::string::empty) - cells.begin();
}

std::filesystem::path Folder::locate(std::string name) const {
  if (name.find('\\') != std::string::npos && !is_file(path / name)) {
    std::ranges::replace(name, '\\', '/');
  }
  // The "./" keeps a file called "-" from meaning standard input.
  return (path.empty() && name == "-" ? "." : path) / name;
}

bool Folder::has_file(const std::string& name) const {
  return !name.empty() && is_file(locate(name));
}

bool Folder::names_image(const std::string& cell) const {
  return looks_like_image(cell) || has_file(without_pages(cell)) ||
         (cell.find(kPageMark) != std::string::npos && has_file(cell));
}

bool Folder::names_image(const Line& line) const {
  return std::ranges::any_of(line.cells,
                             [&](const std::string& cell) { return names_image(cell); });
}

bool looks_like_image(std::string_view name) {
  return has_image_extension(without_pages(name));
}

Grid split(std::string_view text, const Folder& folder, LabelKind kind) {
  Grid best;
  std::pair<int, int> most;  // rows that have a name, and those that start with it
  for (const char separator : kSeparators) {
    std::vector<Line> lines = Splitter(text, separator, folder, kind).lines();
    std::pair<int, int> count;
    for (const Line& line : lines) {
      if (line.cells.size() < line.indent() + 2 || !folder.names_image(line)) continue;
      ++count.first;
      if (folder.names_image(line.cells[line.indent()])) ++count.second;
    }
    if (count > most) {
      most = count;
      best = {separator, std::move(lines)};
    }
  }
  return best;
}

}  // namespace recto::table
