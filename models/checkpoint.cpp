#include "recto/models/checkpoint.h"

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <utility>

#include <nlohmann/json.hpp>

#include "recto/io/file.h"
#include "recto/io/safetensors.h"
#include "recto/tensor/reference.h"

namespace recto {

Checkpoint::Checkpoint(std::filesystem::path path, std::string kind)
    : path_(std::move(path)), kind_(std::move(kind)) {
  for (auto& [name, tensor] : read_safetensors(path_)) {
    std::string_view bare = name;
    // What PyTorch puts before every name of a model that was compiled, or trained in parallel.
    for (const std::string_view wrapper : {"_orig_mod.", "module.", "_orig_mod."}) {
      if (bare.starts_with(wrapper)) bare.remove_prefix(wrapper.size());
    }
    // Batch norm's counter becomes a float when a whole checkpoint is cast.
    if (!bare.ends_with("num_batches_tracked")) theirs_.emplace(bare, std::move(tensor));
  }
}

void Checkpoint::refuse(const std::string& cause) const {
  throw std::runtime_error(path_.string() + ": not a " + kind_ + " that recto can run: " + cause);
}

int Checkpoint::extent(const std::string& name, int axis) const {
  if (!has(name)) refuse("it has no tensor " + name);
  const Extents& shape = theirs_.at(name).shape;
  if (axis >= std::ssize(shape) || element_count(shape) == 0)
    refuse("the tensor " + name + " is " + format_shape(shape));
  return shape[axis];
}

void Checkpoint::move(const std::string& from, const std::string& to, int rank) {
  if (!has(from)) refuse("it has no tensor " + from);
  Extents& shape = (ours_[to] = std::move(theirs_.extract(from).mapped())).shape;
  while (rank > 0 && std::ssize(shape) > rank && (shape.front() == 1 || shape.back() == 1)) {
    shape.erase(shape.back() == 1 ? shape.end() - 1 : shape.begin());
  }
}

void Checkpoint::move_layer(const std::string& from, const std::string& to, int rank) {
  move(from + ".weight", to + ".weight", rank);
  move(from + ".bias", to + ".bias");
}

void Checkpoint::scale(const std::string& name, float factor) {
  for (float& value : ours_.at(name).values) value *= factor;
}

ImportedModel Checkpoint::finish(
    nlohmann::json header, std::vector<std::string> assumptions, Storage storage,
    const std::function<void(const ModelFile&, const Backend&)>& load) const {
  if (!theirs_.empty()) refuse("the tensor " + theirs_.begin()->first + " is of an unknown layer");
  header["precision"] = "fp32";
  header["card"]["origin"] = "a " + kind_ + " checkpoint";
  if (!assumptions.empty()) header["card"]["assumed"] = assumptions;
  std::string bytes;
  try {
    bytes = encode_model_file(header, ours_, storage);
    load(ModelFile::from_bytes(bytes), *make_reference_backend());
  } catch (const std::exception& error) {
    if (is_machine_fault(error)) throw;
    refuse(error.what());
  }
  return {std::move(bytes), std::move(assumptions)};
}

std::vector<std::string> read_names(const std::filesystem::path& path, int count) {
  std::vector<std::string> names;
  for (const std::string& line : read_lines(path)) {
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string::npos) continue;
    names.push_back(line.substr(first, line.find_last_not_of(" \t") + 1 - first));
  }
  if (std::ssize(names) != count) {
    throw std::runtime_error(path.string() + ": " + std::to_string(names.size()) +
                             " names, where the checkpoint needs " + std::to_string(count));
  }
  return names;
}

}  // namespace recto
