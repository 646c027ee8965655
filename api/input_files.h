#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

// Every `count`th file, starting with the one at `index`.
struct Shard {
  int index = 0;
  int count = 1;
};

// "I/N"
Shard parse_shard(const std::string& text);

inline constexpr std::string_view kPageMark = "#page=";

// A number from 1, or else 0.
int page_number(std::string_view text);

struct InputFile {
  std::string path;
  std::string error{};  // why it cannot be read, if that is known without opening it
  int first_page = 0;   // from 1, or 0 for the whole file
  int last_page = 0;
};

// What "book.pdf#page=3" or "book.pdf#page=3-7" stands for, unless `folder` has that very name.
InputFile named_file(const std::string& name, const std::filesystem::path& folder = {});

// The files that a command line names, one at a time, with folders walked depth first in the order
// of their entries' bytes. Under one name, each folder is walked once, however many links lead to
// it. It holds only the folders that it is in and those links. A copy goes on independently.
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
  std::optional<InputFile> visit(const InputFile& file);
  bool is_new(const std::filesystem::path& folder);
  void enter(const std::filesystem::path& folder);

  std::vector<std::string> paths_;  // last first
  std::shared_ptr<const std::string> list_;
  std::size_t list_position_ = 0;
  std::vector<Folder> folders_;
  std::set<std::filesystem::path> trees_;  // the named folder, and those that links led out to
  Shard shard_;
  std::size_t seen_ = 0;
};

}  // namespace recto
