#include "recto/io/safetensors.h"

#include <functional>

#include "recto/io/bytes.h"
#include "recto/io/file.h"
#include "recto/io/half.h"
#include "recto/io/json.h"

namespace recto {
namespace {

float from_bfloat(std::uint16_t bits) {
  return std::bit_cast<float>(std::uint32_t{bits} << 16);
}

template <class Stored, class Convert>
Array decode(const std::string& name, const nlohmann::json& entry, std::string_view data,
             Convert convert) {
  Array array{parse_shape(entry.at("shape")), {}};
  const std::size_t count = element_count(array.shape);
  const std::uint64_t begin = whole_number(entry.at("data_offsets").at(0));
  const std::uint64_t end = whole_number(entry.at("data_offsets").at(1));
  if (end > data.size()) throw std::runtime_error("the file ends within the tensor " + name);
  if (begin + count * sizeof(Stored) != end) {
    throw std::runtime_error("the size of the tensor " + name + " does not match its shape");
  }
  array.values.resize(count);
  load_floats<Stored>(data.data() + begin, array.values, convert);
  return array;
}

NamedArrays decode_all(const nlohmann::json& table, std::string_view data) {
  NamedArrays arrays;
  std::size_t total = 0;
  for (auto entry = table.begin(); entry != table.end(); ++entry) {
    const std::string& name = entry.key();
    if (name == "__metadata__") continue;
    const auto type = entry->at("dtype").get<std::string>();
    if (type == "F32") {
      arrays[name] = decode<float>(name, *entry, data, std::identity{});
    } else if (type == "F64") {
      arrays[name] = decode<double>(name, *entry, data, std::identity{});
    } else if (type == "F16" || type == "BF16") {
      arrays[name] =
          decode<std::uint16_t>(name, *entry, data, type == "F16" ? from_half : from_bfloat);
    } else {
      continue;
    }
    // Tensors that share their bytes would let a small file take any amount of memory.
    total += arrays[name].values.size();
    if (total * sizeof(std::uint16_t) > data.size()) throw std::runtime_error("tensors overlap");
  }
  return arrays;
}

}  // namespace

NamedArrays parse_safetensors(std::string_view bytes) {
  constexpr std::size_t kJsonAt = sizeof(std::uint64_t);
  if (bytes.size() <= kJsonAt || bytes[kJsonAt] != '{') {
    throw std::runtime_error(
        "not a safetensors file (tools/pth_to_safetensors.py converts PyTorch checkpoints)");
  }
  const auto json_size = load<std::uint64_t>(bytes, 0);
  if (json_size > bytes.size() - kJsonAt) throw std::runtime_error("the file ends in its header");
  try {
    return decode_all(parse_json(bytes.substr(kJsonAt, json_size)),
                      bytes.substr(kJsonAt + json_size));
  } catch (const nlohmann::json::exception& error) {
    throw std::runtime_error(std::string("the header is invalid: ") + error.what());
  }
}

NamedArrays read_safetensors(const std::filesystem::path& path) {
  const MappedFile file(path);
  return about_file(path, [&] { return parse_safetensors(file.bytes()); });
}

}  // namespace recto
