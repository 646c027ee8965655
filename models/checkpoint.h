#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "recto/io/model_file.h"
#include "recto/tensor/backend.h"

namespace recto {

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

  // Writes the model, once `load` has taken it without throwing. A tensor that was never moved
  // belongs to a layer that we would leave out, and so is an error.
  void write(const std::filesystem::path& output, const nlohmann::json& header, Storage storage,
             const std::function<void(const ModelFile&, const Backend&)>& load) const;

  // For a model's card.
  std::string origin() const;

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
