#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "recto/io/model_file.h"
#include "recto/tensor/backend.h"

namespace recto {

struct ImportedModel {
  std::string bytes;  // of a .recto file
  // What neither the tensors nor a config showed. Each is a phrase, such as "no max_dimension".
  std::vector<std::string> assumptions;
};

// Another program's tensors, on their way to our names.
class Checkpoint {
 public:
  // `kind` is what the file should be, such as "timm ConvNeXt".
  Checkpoint(std::filesystem::path path, std::string kind);

  // These two ask about tensors that have not been moved yet.
  bool has(const std::string& name) const { return theirs_.contains(name); }
  int extent(const std::string& name, int axis) const;

  // Gives a tensor our name. Axes of length one beyond `rank` are dropped, if one is given.
  void move(const std::string& from, const std::string& to, int rank = 0);
  // Moves a layer's ".weight" and ".bias".
  void move_layer(const std::string& from, const std::string& to, int rank = 0);

  // Multiplies a tensor that has our name.
  void scale(const std::string& name, float factor);

  // The model's file, once `load` has taken it without throwing. A tensor that was never moved
  // belongs to a layer that we would leave out, and so is an error.
  ImportedModel finish(nlohmann::json header, std::vector<std::string> assumptions, Storage storage,
                       const std::function<void(const ModelFile&, const Backend&)>& load) const;

 private:
  [[noreturn]] void refuse(const std::string& cause) const;

  std::filesystem::path path_;
  std::string kind_;
  NamedArrays theirs_;
  NamedArrays ours_;
};

// A name on each line, of which there must be `count`. Blank lines are passed over.
std::vector<std::string> read_names(const std::filesystem::path& path, int count);

}  // namespace recto
