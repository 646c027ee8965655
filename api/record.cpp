#include "recto/api/record.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "recto/api/input_files.h"
#include "recto/api/label_table.h"
#include "recto/io/utf8.h"

namespace recto {
namespace {

constexpr std::string_view kJsonError = ",\"error\":";
constexpr std::string_view kPlainError = "error: ";
// These fields and those that follow them are younger than the column "error", which must not move.
constexpr std::array<std::string_view, 2> kAfterError{"number", "mathml"};

std::string hexadecimal(unsigned char byte) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  return {kDigits[byte / 16], kDigits[byte % 16]};
}

template <class Items, class Spell>
std::string join(const Items& items, std::string_view separator, Spell spell) {
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += spell(item);
  }
  return text;
}

struct ToJson {
  std::string operator()(const std::string& text) const { return json_string(text); }
  std::string operator()(bool value) const { return value ? "true" : "false"; }
  // The shortest digits that give the same float again.
  std::string operator()(float value) const {
    if (!std::isfinite(value)) return "null";
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr};
  }
  std::string operator()(int value) const { return std::to_string(value); }
  std::string operator()(const Value& value) const { return std::visit(*this, value); }
  std::string operator()(const Member& member) const {
    return json_string(member.name) + ":" + (*this)(member.value);
  }
  std::string operator()(const List& list) const { return '[' + join(list, ",", *this) + "]"; }
  std::string operator()(const Object& object) const {
    return '{' + join(object, ",", *this) + "}";
  }
};

// Text as it is, and anything else as JSON.
std::string plain_text(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  return text != nullptr ? *text : ToJson{}(value);
}

std::string cell_of(const Value& value) {
  if (const auto* list = std::get_if<List>(&value)) return csv_cell(join(*list, " ", plain_text));
  const bool is_number = std::holds_alternative<float>(value) || std::holds_alternative<int>(value);
  return is_number ? plain_text(value) : csv_cell(plain_text(value));
}

// The names of the fields' columns, and their cells. An object has a column for each member.
std::vector<std::pair<std::string, std::string>> csv_cells(const Object& fields) {
  std::vector<std::pair<std::string, std::string>> cells;
  for (const auto& [name, value] : fields) {
    if (const auto* object = std::get_if<Object>(&value)) {
      const std::string prefix = name == "probabilities" ? "p(" : name + "(";
      for (const auto& [key, part] : *object) cells.emplace_back(prefix + key + ")", cell_of(part));
    } else {
      cells.emplace_back(name, cell_of(value));
    }
  }
  return cells;
}

// Whether the object that `text` starts with is closed in it.
bool closes_object(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      in_string = !in_string;
    } else if (!in_string && text[i] == '{') {
      ++depth;
    } else if (!in_string && text[i] == '}' && --depth == 0) {
      return true;
    }
  }
  return false;
}

}  // namespace

CsvRow::CsvRow(std::string_view text) {
  for (const char c : text) add(c);
}

void CsvRow::add(char c) {
  const bool is_doubled = std::exchange(just_closed_, false);
  if (c == '"' && in_quotes_) {
    in_quotes_ = false;
    just_closed_ = true;
  } else if (c == '"' && (is_doubled || cells_.back().empty())) {
    in_quotes_ = true;
    if (is_doubled) cells_.back() += c;
  } else if (c == ',' && !in_quotes_) {
    cells_.emplace_back();
  } else {
    cells_.back() += c;
  }
}

RecordFormat::RecordFormat(RecordStyle style, const Object& example) : style_(style) {
  if (style != RecordStyle::kCsv) return;
  columns_ = {"path", "page"};
  for (const auto& cell : csv_cells(example)) columns_.push_back(cell.first);
  columns_.insert(std::ranges::find_first_of(columns_, kAfterError), "error");
  answer_ = columns_[2];
  heading_ = join(columns_, ",", csv_cell) + '\n';
}

std::string RecordFormat::start(const std::string& path, int page) const {
  const std::string number = page > 0 ? std::to_string(page) : "";
  if (style_ == RecordStyle::kJson) {
    return "{\"path\":" + json_string(path) + (page > 0 ? ",\"page\":" + number : "");
  }
  if (style_ == RecordStyle::kCsv) return csv_cell(path) + "," + number + ",";
  if (style_ == RecordStyle::kAnswer && page == 0) return "";
  return printable(row_name(path, page)) + "\t";
}

std::string RecordFormat::text(const Record& record) const {
  std::string text = start(record.path, record.page);
  const bool failed = !record.error.empty();
  if (style_ == RecordStyle::kJson) {
    for (const Member& member : record.fields) text.append(",").append(ToJson{}(member));
    if (failed) text.append(kJsonError).append(json_string(record.error));
    text += '}';
  } else if (style_ == RecordStyle::kCsv) {
    text += csv_text(record);
  } else if (!failed) {
    text += printable(std::get<std::string>(record.fields.front().value));
  } else if (text.empty()) {
    return text;
  } else {
    text.append(kPlainError).append(printable(record.error));
  }
  return text + '\n';
}

std::string RecordFormat::csv_text(const Record& record) const {
  auto cells = csv_cells(record.error.empty() ? record.fields : Object{});
  cells.emplace_back("error", csv_cell(record.error));
  std::vector<std::string> row(columns_.size());
  for (auto& [name, cell] : cells) {
    if (const std::size_t place = column(name); place < columns_.size()) {
      row[place] = std::move(cell);
    } else if (!cell.empty()) {
      row.push_back(std::move(cell));  // the table is older than the field, which must not be lost
    }
  }
  return join(std::span(row).subspan(2), ",", std::identity{});
}

std::size_t RecordFormat::column(std::string_view name) const {
  return std::ranges::find(columns_, name) - columns_.begin();
}

bool RecordFormat::adopt_heading(std::string_view text) {
  const CsvRow row(text);
  const bool has_all = std::ranges::all_of(
      std::span(columns_).first(column("error") + 1),
      [&](const std::string& name) { return std::ranges::count(row.cells(), name) > 0; });
  if (!has_all || row.cell(0) != "path" || row.cell(1) != "page") return false;
  if (row.in_quotes() || text.find_first_of("\r\n") != std::string_view::npos) return false;
  columns_ = row.cells();
  return true;
}

bool RecordFormat::is_whole(std::string_view text) const {
  if (style_ == RecordStyle::kJson) return closes_object(text);
  if (style_ != RecordStyle::kCsv) return true;
  return CsvRow(text).cells().size() >= columns_.size() && !has_stray_quote(text);
}

bool RecordFormat::is_cut_short(std::string_view text, std::string_view fresh) const {
  if (fresh.starts_with(text)) return true;
  // Another device or release may have begun it, with other digits.
  if (style_ == RecordStyle::kJson) {
    return text.starts_with("{\"path\":") && !closes_object(text) &&
           text[text.find_last_not_of(" \t")] != '}';
  }
  if (style_ != RecordStyle::kCsv) return false;
  const CsvRow row(text);
  const CsvRow whole(fresh);
  const auto agrees = [&](std::size_t place) { return row.cell(place) == whole.cell(place); };
  return !row.in_quotes() && row.cells().size() < column("error") && agrees(0) && agrees(1) &&
         agrees(column(answer_));
}

bool RecordFormat::has_stray_quote(std::string_view text) const {
  if (style_ != RecordStyle::kCsv) return false;
  const CsvRow row(text);
  // Only a path, and the error of a page with no answer, can have several lines.
  for (std::size_t place = 1; place < row.cells().size(); ++place) {
    if (row.cells()[place].find_first_of("\r\n") == std::string::npos) continue;
    if (place != column("error") || !row.cell(column(answer_)).empty()) return true;
  }
  return row.in_quotes();
}

bool RecordFormat::is_about(std::string_view text, const std::string& path, int page) const {
  if (style_ == RecordStyle::kCsv) {
    const CsvRow row(text);
    const bool same_file = row.cell(0) == path || row.cell(0) == CsvRow(csv_cell(path)).cell(0);
    return same_file && row.cells().size() > 2 &&
           (page > 0 ? page_number(row.cell(1)) == page : row.cell(1).empty());
  }
  const std::string front = start(path, page);
  if (!text.starts_with(front)) return false;
  // In JSON, page 1 starts as page 12 does, and a whole file as any of its pages.
  const std::string_view rest = text.substr(front.size());
  return style_ != RecordStyle::kJson || (rest.starts_with(',') && !rest.starts_with(",\"page\":"));
}

bool RecordFormat::is_error(std::string_view text, const std::string& path, int page) const {
  if (style_ == RecordStyle::kCsv) return !CsvRow(text).cell(column("error")).empty();
  return text.substr(start(path, page).size())
      .starts_with(style_ == RecordStyle::kJson ? kJsonError : kPlainError);
}

std::string json_string(std::string_view text) {
  std::string result = "\"";
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    const auto byte = static_cast<unsigned char>(text.front());
    if (size == 0 || byte < 0x20) {
      result += (size == 0 ? "\\udc" : "\\u00") + hexadecimal(byte);
    } else {
      if (byte == '"' || byte == '\\') result += '\\';
      result += text.substr(0, size);
    }
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return result + '"';
}

std::string csv_cell(std::string_view text) {
  // A leading apostrophe gets one too, so that dropping the first always gives the text back.
  const std::size_t first = text.find_first_not_of(' ');
  const bool runs = first != std::string_view::npos && text.find_first_of("=+-@\t\r\n'") == first;
  std::string cell = runs ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  // Some spreadsheets split at semicolons or tabs too.
  return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < 0x20 || byte == 0x7f ? "\\x" + hexadecimal(byte) : std::string(1, c);
  }
  return result;
}

}  // namespace recto
