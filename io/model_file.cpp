#include "recto/io/model_file.h"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "recto/io/bytes.h"
#include "recto/io/checksum.h"
#include "recto/io/cloned.h"
#include "recto/io/file.h"
#include "recto/io/half.h"
#include "recto/io/json.h"

namespace recto {
namespace {

// The preamble: magic, format version (32 bits), size of the JSON (32), size of the file (64).
constexpr std::string_view kMagic = "\x89RECTO\r\n";
constexpr std::uint32_t kFormatVersion = 1;
constexpr std::size_t kVersionAt = 8;
constexpr std::size_t kJsonSizeAt = 12;
constexpr std::size_t kFileSizeAt = 16;
constexpr std::size_t kJsonAt = 24;
constexpr std::size_t kChecksumSize = 8;

constexpr std::size_t kSmallestReducedTensor = 4096;
constexpr std::array<std::string_view, 3> kStorageNames{"fp32", "fp16", "int8"};

std::size_t aligned(std::size_t size) {
  return (size + 63) / 64 * 64;
}

// An int8 tensor starts with its scales.
std::size_t scales_size(const Extents& shape) {
  return aligned(shape.front() * sizeof(float));
}

std::size_t stored_size(const StoredTensor& tensor) {
  const std::size_t count = element_count(tensor.shape);
  if (tensor.storage != Storage::kInt8) return count * (tensor.storage == Storage::kFp32 ? 4 : 2);
  if (tensor.shape.empty() || count == 0) throw std::runtime_error("an int8 tensor is empty");
  return scales_size(tensor.shape) + count;
}

float largest_magnitude(std::span<const float> values) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

Storage storage_for(const Array& tensor, Storage wanted) {
  const bool small = tensor.shape.size() < 2 || tensor.values.size() < kSmallestReducedTensor;
  const bool overflows =
      wanted == Storage::kFp16 && largest_magnitude(tensor.values) > kLargestHalf;
  return small || overflows ? Storage::kFp32 : wanted;
}

void append_int8(std::string& data, const Array& tensor) {
  const std::size_t row_size = tensor.values.size() / tensor.shape.front();
  std::vector<std::int8_t> steps;
  steps.reserve(tensor.values.size());
  for (std::size_t start = 0; start < tensor.values.size(); start += row_size) {
    const auto row = std::span(tensor.values).subspan(start, row_size);
    const float scale = largest_magnitude(row) / 127;
    append(data, scale);
    for (const float value : row) {
      const long step = scale > 0 ? std::lrint(value / scale) : 0;
      steps.push_back(static_cast<std::int8_t>(std::clamp(step, -127L, 127L)));
    }
  }
  data.resize(aligned(data.size()));
  append_all<std::int8_t>(data, steps);
}

void append_tensor(std::string& data, const Array& tensor, Storage storage) {
  if (storage == Storage::kInt8) {
    append_int8(data, tensor);
  } else if (storage == Storage::kFp16) {
    for (const float value : tensor.values) append(data, to_half(value));
  } else {
    append_all<float>(data, tensor.values);
  }
  data.resize(aligned(data.size()));
}

RECTO_CLONED void widen_halves(const char* source, std::span<float> values) {
  load_floats<std::uint16_t>(source, values, [](std::uint16_t half) { return from_half(half); });
}

std::vector<float> decode_tensor(std::string_view data, const StoredTensor& tensor) {
  std::vector<float> values(element_count(tensor.shape));
  const char* source = data.data() + tensor.offset;
  if (tensor.storage == Storage::kFp32) {
    load_floats<float>(source, values, std::identity{});
  } else if (tensor.storage == Storage::kFp16) {
    widen_halves(source, values);
  } else {
    const std::size_t row_size = values.size() / tensor.shape.front();
    source += scales_size(tensor.shape);
    for (std::size_t row = 0; row * row_size < values.size(); ++row) {
      const auto scale = load<float>(data, tensor.offset + row * sizeof(float));
      load_floats<std::int8_t>(source + row * row_size,
                               std::span(values).subspan(row * row_size, row_size),
                               [scale](std::int8_t step) { return step * scale; });
    }
  }
  return values;
}

// Gives the bytes that the checksum covers.
std::string_view check_envelope(std::string_view bytes) {
  if (!bytes.starts_with(kMagic)) {
    throw std::runtime_error("not a .recto file (`recto import` converts checkpoints)");
  }
  if (const auto version = load<std::uint32_t>(bytes, kVersionAt); version != kFormatVersion) {
    throw std::runtime_error("the file has format version " + std::to_string(version) +
                             ", which this release of recto does not read");
  }
  const auto size = load<std::uint64_t>(bytes, kFileSizeAt);
  if (size != bytes.size() || size < kJsonAt + kChecksumSize) {
    throw std::runtime_error("the file is damaged: it has " + std::to_string(bytes.size()) +
                             " bytes and should have " + std::to_string(size));
  }
  const std::string_view body = bytes.substr(0, size - kChecksumSize);
  if (checksum_of(body) != load<std::uint64_t>(bytes, body.size())) {
    throw std::runtime_error("the file is damaged: its checksum does not match");
  }
  return body;
}

std::vector<StoredTensor> parse_table(const nlohmann::json& table, std::size_t data_size) {
  std::vector<StoredTensor> tensors;
  std::size_t end = 0;
  for (const auto& entry : table) {
    StoredTensor tensor{entry.at("name").get<std::string>(), parse_shape(entry.at("shape")),
                        parse_storage(entry.at("storage").get<std::string>()),
                        whole_number(entry.at("offset"))};
    const bool in_order =
        tensor.offset >= end && (tensors.empty() || tensors.back().name < tensor.name);
    end = tensor.offset + stored_size(tensor);
    if (!in_order || end > data_size) {
      throw std::runtime_error("the tensor " + tensor.name + " is out of order or out of bounds");
    }
    tensors.push_back(std::move(tensor));
  }
  return tensors;
}

const StoredTensor* find_tensor(const std::vector<StoredTensor>& tensors, std::string_view name) {
  const auto found = std::ranges::lower_bound(tensors, name, {}, &StoredTensor::name);
  return found != tensors.end() && found->name == name ? &*found : nullptr;
}

bool names_a_task(const nlohmann::json& header) {
  return header.contains("task") && header["task"].is_string();
}

}  // namespace

Storage parse_storage(std::string_view name) {
  const auto* found = std::ranges::find(kStorageNames, name);
  if (found == kStorageNames.end()) {
    throw std::invalid_argument("the storage is fp32, fp16 or int8, not " + std::string(name));
  }
  return static_cast<Storage>(found - kStorageNames.begin());
}

std::string_view storage_name(Storage storage) {
  return kStorageNames.at(static_cast<std::size_t>(storage));
}

struct ModelFile::Contents {  // NOLINT(bugprone-exception-escape): json's destructor allocates
  std::optional<MappedFile> mapping;
  std::string buffer;
  std::string_view data;
  nlohmann::json header;
  std::vector<StoredTensor> tensors;

  std::string_view bytes() const { return mapping ? mapping->bytes() : buffer; }

  void parse() {
    const std::string_view body = check_envelope(bytes());
    const std::size_t json_size = load<std::uint32_t>(body, kJsonSizeAt);
    try {
      if (aligned(kJsonAt + json_size) > body.size()) throw std::runtime_error("it is too long");
      data = body.substr(aligned(kJsonAt + json_size));
      nlohmann::json document = parse_json(body.substr(kJsonAt, json_size));
      tensors = parse_table(document.at("tensors"), data.size());
      header = std::move(document.at("model"));
      if (!names_a_task(header)) throw std::runtime_error("it names no task");
    } catch (const std::exception& error) {
      throw std::runtime_error(std::string("the header is invalid: ") + error.what());
    }
  }

  const StoredTensor& at(std::string_view name) const {
    if (const StoredTensor* tensor = find_tensor(tensors, name)) return *tensor;
    throw std::runtime_error("the model has no tensor " + std::string(name));
  }
};

ModelFile::ModelFile(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}

ModelFile ModelFile::open(const std::filesystem::path& path) {
  auto contents = std::make_shared<Contents>();
  contents->mapping.emplace(path);
  about_file(path, [&] { contents->parse(); });
  return ModelFile(std::move(contents));
}

ModelFile ModelFile::from_bytes(std::string bytes) {
  auto contents = std::make_shared<Contents>();
  contents->buffer = std::move(bytes);
  contents->parse();
  return ModelFile(std::move(contents));
}

const nlohmann::json& ModelFile::header() const {
  return contents_->header;
}

std::string ModelFile::task() const {
  return header().at("task").get<std::string>();
}

std::string ModelFile::checksum() const {
  return checksum_text(load<std::uint64_t>(contents_->bytes(), file_size() - kChecksumSize));
}

std::size_t ModelFile::file_size() const {
  return contents_->bytes().size();
}

const std::vector<StoredTensor>& ModelFile::tensors() const {
  return contents_->tensors;
}

bool ModelFile::has(std::string_view name) const {
  return find_tensor(tensors(), name) != nullptr;
}

const Extents& ModelFile::shape(std::string_view name) const {
  return contents_->at(name).shape;
}

std::vector<float> ModelFile::floats(std::string_view name, const Extents& expected_shape) const {
  const StoredTensor& tensor = contents_->at(name);
  if (tensor.shape != expected_shape) {
    throw std::runtime_error("the tensor " + tensor.name + " is " + format_shape(tensor.shape) +
                             " where the architecture needs " + format_shape(expected_shape));
  }
  return decode_tensor(contents_->data, tensor);
}

NamedArrays ModelFile::all_floats() const {
  NamedArrays arrays;
  for (const StoredTensor& tensor : tensors()) {
    arrays[tensor.name] = {tensor.shape, decode_tensor(contents_->data, tensor)};
  }
  return arrays;
}

std::string encode_model_file(const nlohmann::json& header, const NamedArrays& tensors,
                              Storage storage) {
  if (!names_a_task(header)) throw std::invalid_argument("the header names no task");
  std::string data;
  auto table = nlohmann::json::array();
  for (const auto& [name, tensor] : tensors) {
    if (element_count(tensor.shape) != tensor.values.size()) {
      throw std::invalid_argument("the tensor " + name + " does not fill its shape");
    }
    if (!std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); })) {
      throw std::invalid_argument("the tensor " + name + " holds an infinity or a NaN");
    }
    const Storage chosen = storage_for(tensor, storage);
    table.push_back({{"name", name},
                     {"shape", tensor.shape},
                     {"storage", storage_name(chosen)},
                     {"offset", data.size()}});
    append_tensor(data, tensor, chosen);
  }
  const std::string json = nlohmann::json{{"model", header}, {"tensors", table}}.dump();
  const std::size_t data_at = aligned(kJsonAt + json.size());

  std::string bytes(kMagic);
  append(bytes, kFormatVersion);
  append(bytes, static_cast<std::uint32_t>(json.size()));
  append<std::uint64_t>(bytes, data_at + data.size() + kChecksumSize);
  bytes += json;
  bytes.resize(data_at);
  bytes += data;
  append<std::uint64_t>(bytes, checksum_of(bytes));
  return bytes;
}

void write_model_file(const std::filesystem::path& path, const nlohmann::json& header,
                      const NamedArrays& tensors, Storage storage) {
  write_file(path, encode_model_file(header, tensors, storage));
}

}  // namespace recto
