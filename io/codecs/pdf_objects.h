#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "recto/io/codecs/scanner.h"

namespace recto::codecs {

// The numbered objects of a PDF, as JSON in which a name is a string and a string is null. Nothing
// is repaired or decrypted: what cannot be read throws a BadImage or a JSON exception.
class PdfObjects {
 public:
  using Value = nlohmann::json;

  // `end` is where the file's padding starts.
  PdfObjects(const File& file, std::uint64_t end);

  const Value& trailer() const { return trailer_; }
  // The object that `value` refers to, or else `value` itself. Of a stream, its dictionary.
  Value resolve(const Value& value);
  // Where the data starts of the stream that `reference` refers to.
  std::uint64_t data_of(const Value& reference);
  // Whether `value` refers to an object that the file lists, and that is not in its place.
  bool is_lost(const Value& value);

 private:
  struct Place {
    std::uint64_t offset;  // in the file, or else the number of the object stream
    bool in_stream;
  };
  struct ObjectStream {
    std::string text;
    std::unordered_map<std::uint64_t, std::uint64_t> offsets;
  };

  std::uint64_t offset_of(std::uint64_t number);
  Value read_table(Scanner& scanner);
  Value read_table_stream(Scanner& scanner);
  std::string read_stream(Scanner& scanner, const Value& dictionary);
  const ObjectStream& object_stream(std::uint64_t number);
  std::uint64_t in_file(std::uint64_t offset) const;

  const File& file_;
  std::uint64_t base_;  // offsets count from the signature
  Value trailer_;
  std::unordered_map<std::uint64_t, Place> places_;
  std::map<std::uint64_t, ObjectStream> object_streams_;
  std::size_t stream_bytes_ = 0;
};

// A stream's filter, or that filter's parameters, may be given as a list of one.
PdfObjects::Value only_item(const PdfObjects::Value& value);

}  // namespace recto::codecs
