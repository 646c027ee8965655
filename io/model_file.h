#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "recto/io/array.h"

namespace recto {

// How a tensor is kept in the file, whatever arithmetic runs on it.
enum class Storage { kFp32, kFp16, kInt8 };

Storage parse_storage(std::string_view name);
std::string_view storage_name(Storage storage);

struct StoredTensor {
  std::string name;
  Extents shape;
  Storage storage = Storage::kFp32;
  std::size_t offset = 0;  // from the start of the tensor data
};

// A .recto file (docs/formats.md), checked in full when it is opened. Copies share one mapping
// and may be used from any thread.
class ModelFile {
 public:
  static ModelFile open(const std::filesystem::path& path);
  // `bytes` are what encode_model_file() returns.
  static ModelFile from_bytes(std::string bytes);

  // The header as it was given to the writer: no tensor table.
  const nlohmann::json& header() const;
  // The header's "task".
  std::string task() const;
  // Sixteen hexadecimal digits that identify the file's content.
  std::string checksum() const;
  std::size_t file_size() const;

  // Sorted by name.
  const std::vector<StoredTensor>& tensors() const;
  bool has(std::string_view name) const;
  // These two throw if there is no such tensor, and floats() also if it has another shape.
  const Extents& shape(std::string_view name) const;
  std::vector<float> floats(std::string_view name, const Extents& expected_shape) const;
  NamedArrays all_floats() const;

 private:
  struct Contents;
  explicit ModelFile(std::shared_ptr<const Contents> contents);

  std::shared_ptr<const Contents> contents_;
};

// `header` is an object with at least a "task". Vectors and tensors of fewer than 4096 values stay
// fp32; int8 has one scale for each index of the first axis.
std::string encode_model_file(const nlohmann::json& header, const NamedArrays& tensors,
                              Storage storage);

// Replaces `path` in one step, so that no reader sees half a file.
void write_model_file(const std::filesystem::path& path, const nlohmann::json& header,
                      const NamedArrays& tensors, Storage storage);

}  // namespace recto
