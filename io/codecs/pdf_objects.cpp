#include "recto/io/codecs/pdf_objects.h"

#include <charconv>
#include <deque>
#include <set>

#include "recto/io/codecs/inflate.h"

namespace recto::codecs {
namespace {

using Value = PdfObjects::Value;

constexpr int kDeepest = 64;
constexpr std::size_t kMostStreamBytes = 1 << 27;

void require(bool condition) {
  if (!condition) throw damaged("PDF", "an object cannot be read");
}

bool is_blank(int c) {
  return c == 0 || is_space(c);
}

bool is_regular(int c) {
  return c != Scanner::kEnd && !is_blank(c) &&
         std::string_view("()<>[]{}/%").find(static_cast<char>(c)) == std::string_view::npos;
}

void skip_string(Scanner& scanner, int opening) {
  for (int depth = 1; depth > 0;) {
    const int c = scanner.byte();
    if (c == '\\') scanner.byte();
    depth += c == opening ? 1 : c == (opening == '(' ? ')' : '>') ? -1 : 0;
  }
}

// Any string is given as "(".
std::string read_token(Scanner& scanner) {
  int c = scanner.byte();
  for (bool in_comment = false; in_comment || is_blank(c) || c == '%'; c = scanner.byte()) {
    in_comment = c == '%' || (in_comment && c != '\n' && c != '\r');
  }
  if ((c == '<' || c == '>') && scanner.peek() == c) return scanner.byte() == '<' ? "<<" : ">>";
  if (c == '(' || c == '<') {
    skip_string(scanner, c);
    return "(";
  }
  std::string token(1, static_cast<char>(c));
  while ((c == '/' || is_regular(c)) && is_regular(scanner.peek())) {
    token += static_cast<char>(scanner.byte());
  }
  return token;
}

template <class Number>
bool parse(std::string_view token, Number& number) {
  if (token.starts_with('+')) token.remove_prefix(1);
  const auto [end, error] = std::from_chars(token.begin(), token.end(), number);
  return error == std::errc() && end == token.end();
}

std::uint64_t integer_in(const std::string& token) {
  std::uint64_t number = 0;
  require(parse(token, number));
  return number;
}

std::uint64_t integer(const Value& value) {
  require(value.is_number_unsigned());
  return value;
}

// A reference is an object whose only key is empty.
Value read_value(Scanner& scanner, const std::string& token, int depth = 0) {
  if (token[0] == '/') return token.substr(1);
  if (std::uint64_t number = 0; parse(token, number)) return number;
  if (double number = 0; parse(token, number)) return number;
  if (token != "[" && token != "<<") return nullptr;
  require(depth < kDeepest);
  Value::array_t items;
  for (std::string next; (next = read_token(scanner)) != (token == "[" ? "]" : ">>");) {
    if (next == "R" && items.size() >= 2) {
      items.pop_back();
      items.back() = Value::object({{"", integer(items.back())}});
    } else {
      items.push_back(read_value(scanner, next, depth + 1));
    }
  }
  if (token == "[") return items;
  Value dictionary = Value::object();
  for (std::size_t i = 0; i + 1 < items.size(); i += 2) {
    dictionary[items[i].get<std::string>()] = std::move(items[i + 1]);
  }
  return dictionary;
}

// What follows an object's number.
Value read_object(Scanner& scanner) {
  read_token(scanner);
  require(read_token(scanner) == "obj");
  return read_value(scanner, read_token(scanner));
}

// Each row starts with a PNG filter. Writers use the one that subtracts the row above, or none.
std::string without_predictor(std::string_view rows, std::size_t columns) {
  require(columns < rows.size());
  std::string bytes;
  for (; rows.size() > columns; rows.remove_prefix(columns + 1)) {
    require(rows[0] == 0 || rows[0] == 2);
    for (const char byte : rows.substr(1, columns)) {
      const bool has_above = rows[0] == 2 && bytes.size() >= columns;
      bytes += static_cast<char>(byte + (has_above ? bytes[bytes.size() - columns] : 0));
    }
  }
  return bytes;
}

std::uint64_t start_of_data(Scanner& scanner) {
  require(read_token(scanner) == "stream");
  if (scanner.peek() == '\r') scanner.byte();
  if (scanner.peek() == '\n') scanner.byte();
  return scanner.offset();
}

}  // namespace

Value only_item(const Value& value) {
  return value.is_array() && value.size() == 1 ? value[0] : value;
}

PdfObjects::PdfObjects(const File& file, std::uint64_t end)
    : file_(file), base_(file.read_at(0, 1024).find("%PDF-")) {
  constexpr std::string_view kKeyword = "startxref";
  const std::string tail = file.read_at(end - std::min<std::uint64_t>(end, 2048), 2048);
  const std::size_t keyword = tail.rfind(kKeyword);
  require(keyword != std::string::npos && base_ != std::string::npos);
  Scanner start("PDF", std::string_view(tail).substr(keyword + kKeyword.size()));

  // The newest table comes first, and overrules the others.
  std::set<std::uint64_t> seen;
  for (std::deque tables{integer_in(read_token(start))}; !tables.empty(); tables.pop_front()) {
    if (!seen.insert(tables.front()).second) continue;
    Scanner scanner("PDF", file, in_file(tables.front()));
    const Value trailer =
        read_token(scanner) == "xref" ? read_table(scanner) : read_table_stream(scanner);
    for (const char* link : {"XRefStm", "Prev"}) {
      if (trailer.contains(link)) tables.push_back(integer(trailer[link]));
    }
    if (trailer_.is_null()) trailer_ = trailer;
  }
}

Value PdfObjects::resolve(const Value& value) {
  if (!value.contains("")) return value;
  const std::uint64_t number = integer(value[""]);
  if (!places_.contains(number)) return nullptr;
  if (!places_[number].in_stream) {
    Scanner scanner("PDF", file_, offset_of(number));
    require(integer_in(read_token(scanner)) == number);
    return read_object(scanner);
  }
  const ObjectStream& stream = object_stream(places_[number].offset);
  require(stream.offsets.contains(number));
  Scanner scanner("PDF", stream.text);
  scanner.skip(stream.offsets.at(number));
  return read_value(scanner, read_token(scanner));
}

std::uint64_t PdfObjects::data_of(const Value& reference) {
  Scanner scanner("PDF", file_, offset_of(integer(reference.at(""))));
  read_token(scanner);
  read_object(scanner);
  return start_of_data(scanner);
}

bool PdfObjects::is_lost(const Value& value) {
  try {
    resolve(value);
    return false;
  } catch (const BadImage&) {
    return true;
  }
}

Value PdfObjects::read_table(Scanner& scanner) {
  for (std::string token; (token = read_token(scanner)) != "trailer";) {
    std::uint64_t number = integer_in(token);
    for (std::uint64_t left = integer_in(read_token(scanner)); left > 0; --left, ++number) {
      const std::uint64_t offset = integer_in(read_token(scanner));
      read_token(scanner);
      if (read_token(scanner) == "n") places_.emplace(number, Place{offset, false});
    }
  }
  return read_value(scanner, read_token(scanner));
}

Value PdfObjects::read_table_stream(Scanner& scanner) {
  Value dictionary = read_object(scanner);
  const std::string rows = read_stream(scanner, dictionary);
  const auto width = [&](int column) { return integer(dictionary.at("W").at(column)); };
  require(std::max({width(0), width(1), width(2)}) <= 8 && width(1) > 0);
  const Value ranges = dictionary.value("Index", Value::array({0U, dictionary.at("Size")}));
  std::size_t at = 0;
  for (std::size_t i = 0; i + 1 < ranges.size(); i += 2) {
    for (std::uint64_t row = 0; row < integer(ranges.at(i + 1)) && at < rows.size(); ++row) {
      const std::uint64_t type = width(0) == 0 ? 1 : number_at(rows, at, width(0));
      const Place place{number_at(rows, at + width(0), width(1)), type == 2};
      if (type != 0) places_.emplace(integer(ranges.at(i)) + row, place);
      at += width(0) + width(1) + width(2);
    }
  }
  return dictionary;
}

std::string PdfObjects::read_stream(Scanner& scanner, const Value& dictionary) {
  const std::uint64_t offset = start_of_data(scanner);
  std::string bytes;
  const auto take = [&](std::string_view piece) {
    require((stream_bytes_ += piece.size()) <= kMostStreamBytes);
    bytes += piece;
  };
  const Value filter = only_item(dictionary.value("Filter", Value()));
  if (filter.is_null()) {
    take(file_.read_at(offset, std::min(integer(dictionary.at("Length")), file_.size())));
    return bytes;
  }
  require(filter == "FlateDecode");
  inflate_at(file_, offset, file_.size(), take);
  const Value parameters = only_item(dictionary.value("DecodeParms", Value()));
  if (!parameters.contains("Predictor") || parameters["Predictor"] == 1) return bytes;
  return without_predictor(bytes, integer(parameters.at("Columns")));
}

const PdfObjects::ObjectStream& PdfObjects::object_stream(std::uint64_t number) {
  if (object_streams_.contains(number)) return object_streams_[number];
  Scanner scanner("PDF", file_, offset_of(number));
  read_token(scanner);
  const Value dictionary = read_object(scanner);
  ObjectStream stream{read_stream(scanner, dictionary), {}};
  Scanner index("PDF", stream.text);
  for (std::uint64_t left = integer(dictionary.at("N")); left > 0; --left) {
    const std::uint64_t member = integer_in(read_token(index));
    stream.offsets[member] = integer(dictionary.at("First")) + integer_in(read_token(index));
  }
  return object_streams_[number] = std::move(stream);
}

std::uint64_t PdfObjects::offset_of(std::uint64_t number) {
  require(places_.contains(number) && !places_[number].in_stream);
  return in_file(places_[number].offset);
}

std::uint64_t PdfObjects::in_file(std::uint64_t offset) const {
  require(offset < file_.size());
  return base_ + offset;
}

}  // namespace recto::codecs
