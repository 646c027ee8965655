#include "recto/io/npy.h"

#include "recto/io/bytes.h"

namespace recto {
namespace {

constexpr std::string_view kMagic{"\x93NUMPY\x01\x00", 8};
constexpr std::size_t kHeaderAt = kMagic.size() + sizeof(std::uint16_t);

template <class T>
std::string encode(std::string_view type, const Extents& shape, std::span<const T> values) {
  std::string header = "{'descr': '" + std::string(type) + "', 'fortran_order': False, 'shape': (";
  for (const int extent : shape) header += std::to_string(extent) + ", ";
  header += "), }";
  header.append(63 - (kHeaderAt + header.size()) % 64, ' ') += '\n';
  std::string bytes(kMagic);
  append(bytes, static_cast<std::uint16_t>(header.size()));
  bytes += header;
  append_all(bytes, values);
  return bytes;
}

}  // namespace

std::string encode_npy(const Array& array) {
  return encode<float>("<f4", array.shape, array.values);
}

std::string encode_npy(std::span<const std::int32_t> values) {
  return encode("<i4", {static_cast<int>(values.size())}, values);
}

}  // namespace recto
