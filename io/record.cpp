#include "recto/io/record.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "recto/io/label_table.h"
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
  std::string operator()(const Record::Words& words) const {
    return '[' + join(words, ",", json_string) + "]";
  }
  std::string operator()(const Record::Scores& scores) const {
    const auto member = [this](const auto& s) {
      return json_string(s.first) + ":" + (*this)(s.second);
    };
    return '{' + join(scores, ",", member) + "}";
  }
};

struct ToCsv {
  std::string operator()(const std::string& text) const { return csv_cell(text); }
  std::string operator()(bool value) const { return ToJson{}(value); }
  std::string operator()(float value) const { return ToJson{}(value); }
  std::string operator()(const Record::Words& words) const {
    return csv_cell(join(words, " ", [](const std::string& word) { return word; }));
  }
  std::string operator()(const Record::Scores& /*scores*/) const { return {}; }
};

// The names of the fields' columns, and their cells.
std::vector<std::pair<std::string, std::string>> csv_cells(const Record::Fields& fields) {
  std::vector<std::pair<std::string, std::string>> cells;
  for (const auto& [name, value] : fields) {
    if (const auto* scores = std::get_if<Record::Scores>(&value)) {
      for (const auto& [key, score] : *scores) cells.emplace_back("p(" + key + ")", ToCsv{}(score));
    } else {
      cells.emplace_back(name, std::visit(ToCsv{}, value));
    }
  }
  return cells;
}

}  // namespace

RecordFormat::RecordFormat(RecordStyle style, const Record::Fields& example) : style_(style) {
  if (style != RecordStyle::kCsv) return;
  columns_ = {"path", "page"};
  for (const auto& cell : csv_cells(example)) columns_.push_back(cell.first);
  columns_.insert(std::ranges::find_first_of(columns_, kAfterError), "error");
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
    for (const auto& [name, value] : record.fields) {
      text.append(",").append(json_string(name)).append(":").append(std::visit(ToJson{}, value));
    }
    if (failed) text.append(kJsonError).append(json_string(record.error));
    text += '}';
  } else if (style_ == RecordStyle::kCsv) {
    auto cells = csv_cells(failed ? Record::Fields{} : record.fields);
    cells.emplace_back("error", csv_cell(record.error));
    text += join(std::span(columns_).subspan(2), ",", [&](const std::string& column) {
      const auto cell = std::ranges::find(cells, column, &decltype(cells)::value_type::first);
      return cell == cells.end() ? "" : cell->second;
    });
  } else if (!failed) {
    text += printable(std::get<std::string>(record.fields.front().second));
  } else if (text.empty()) {
    return text;
  } else {
    text.append(kPlainError).append(printable(record.error));
  }
  return text + '\n';
}

bool RecordFormat::is_whole(std::string_view text) const {
  return style_ != RecordStyle::kCsv || std::ranges::count(text, '"') % 2 == 0;
}

bool RecordFormat::is_about(std::string_view text, const std::string& path, int page) const {
  const std::string front = start(path, page);
  if (!text.starts_with(front)) return false;
  // In JSON, page 1 starts as page 12 does, and a whole file as any of its pages.
  const std::string_view rest = text.substr(front.size());
  return style_ != RecordStyle::kJson || (rest.starts_with(',') && !rest.starts_with(",\"page\":"));
}

bool RecordFormat::is_error(std::string_view text, const std::string& path, int page) const {
  if (style_ == RecordStyle::kCsv) return !text.ends_with(",\n");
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
