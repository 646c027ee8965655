#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace recto {

// Every `count`th file, starting with the one at `index`.
struct Shard {
  int index = 0;
  int count = 1;
};

// "I/N"
Shard parse_shard(const std::string& text);

struct InputFile {
  std::string path;
  std::string error;  // for a folder that cannot be listed
};

// The files that a command line names, one at a time, with folders walked depth first in the order
// of their entries' bytes. It holds only the folders that it is in. A copy goes on independently.
class InputFiles {
 public:
  // `list` has further paths, one on each line.
  explicit InputFiles(const std::vector<std::string>& paths, std::string list = {},
                      Shard shard = {});

  std::optional<InputFile> next();

 private:
  struct Folder {
    std::filesystem::path path;
    std::vector<std::string> names;  // those still to visit, last first
  };

  std::optional<InputFile> next_in_any_shard();
  std::optional<std::filesystem::path> next_path();
  void enter(const std::filesystem::path& folder);

  std::vector<std::string> paths_;  // last first
  std::shared_ptr<const std::string> list_;
  std::size_t list_position_ = 0;
  std::vector<Folder> folders_;
  Shard shard_;
  std::size_t seen_ = 0;
};

}  // namespace recto
