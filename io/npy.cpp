#include "recto/io/npy.h"

#include <functional>
#include <sstream>

#include "recto/io/bytes.h"
#include "recto/io/file.h"

namespace recto {
namespace {

constexpr std::string_view kMagic{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t kHeaderAt = kMagic.size() + sizeof(std::uint16_t);

// All of the header that comes before the extents, as NumPy spells it.
std::string header_start(std::string_view type) {
  return "{'descr': '" + std::string(type) + "', 'fortran_order': False, 'shape': (";
}

template <class T>
std::string encode(std::string_view type, const Extents& shape, std::span<const T> values) {
  std::string header = header_start(type);
  for (const int extent : shape) header += std::to_string(extent) + ", ";
  header += "), }";
  header.append(63 - (kHeaderAt + header.size()) % 64, ' ') += '\n';
  std::string bytes(kMagic);
  append(bytes, static_cast<std::uint16_t>(header.size()));
  bytes += header;
  append_all(bytes, values);
  return bytes;
}

Array decode(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) throw std::runtime_error("not a NumPy file of version 1");
  const std::size_t header_size = load<std::uint16_t>(bytes, kMagic.size());
  const std::string_view header = bytes.substr(kHeaderAt, header_size);
  const bool is_float = header.starts_with(header_start("<f4"));
  if (!is_float && !header.starts_with(header_start("<i4"))) {
    throw std::runtime_error("the array is not float32 or int32 in C order");
  }
  Array array;
  std::istringstream extents(std::string(header.substr(header_start("<f4").size())));
  for (int extent = 0; extents >> extent; extents.ignore()) array.shape.push_back(extent);
  const std::string_view data = bytes.substr(kHeaderAt + header.size());
  if (data.size() != element_count(array.shape) * 4) {
    throw std::runtime_error("the data does not match the shape " + format_shape(array.shape));
  }
  array.values.resize(data.size() / 4);
  if (is_float) {
    load_floats<float>(data.data(), array.values, std::identity{});
  } else {
    load_floats<std::int32_t>(data.data(), array.values, std::identity{});
  }
  return array;
}

}  // namespace

Array read_npy(const std::filesystem::path& path) {
  const MappedFile file(path);
  return about_file(path, [&] { return decode(file.bytes()); });
}

std::string encode_npy(const Array& array) {
  return encode<float>("<f4", array.shape, array.values);
}

std::string encode_npy(std::span<const std::int32_t> values) {
  return encode("<i4", {static_cast<int>(values.size())}, values);
}

}  // namespace recto
