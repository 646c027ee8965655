#include "recto/io/input_files.h"

#include <algorithm>
#include <sstream>

#include "recto/io/decode.h"

namespace recto {

Shard parse_shard(const std::string& text) {
  Shard shard;
  char slash = 0;
  std::istringstream stream(text);
  if (!(stream >> shard.index >> slash >> shard.count) || !stream.eof() || slash != '/' ||
      shard.index < 0 || shard.index >= shard.count) {
    throw std::invalid_argument("a shard is I/N with I from 0 to N - 1, such as 0/4, not " + text);
  }
  return shard;
}

InputFiles::InputFiles(const std::vector<std::string>& paths, std::string list, Shard shard)
    : paths_(paths.rbegin(), paths.rend()),
      list_(std::make_shared<const std::string>(std::move(list))),
      shard_(shard) {}

std::optional<InputFile> InputFiles::next() {
  while (auto file = next_in_any_shard()) {
    if (static_cast<int>(seen_++ % shard_.count) == shard_.index) return file;
  }
  return std::nullopt;
}

std::optional<InputFile> InputFiles::next_in_any_shard() {
  while (const auto path = next_path()) {
    std::error_code unknown;
    const auto status = std::filesystem::status(*path, unknown);
    if (std::filesystem::is_directory(status) && *path != "-") {
      try {
        enter(*path);
      } catch (const std::filesystem::filesystem_error& error) {
        return InputFile{*path, error.code().message()};
      }
    } else if (folders_.empty() ||
               (!std::filesystem::is_other(status) && claims_to_be_image(*path))) {
      return InputFile{*path, {}};
    }
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> InputFiles::next_path() {
  const auto pop = [](std::vector<std::string>& names) {
    std::filesystem::path name = names.back();
    names.pop_back();
    return name;
  };
  while (!folders_.empty() && folders_.back().names.empty()) folders_.pop_back();
  if (!folders_.empty()) return folders_.back().path / pop(folders_.back().names);
  if (!paths_.empty()) return pop(paths_);
  const std::size_t start = list_->find_first_not_of('\n', list_position_);
  if (start == std::string::npos) return std::nullopt;
  list_position_ = list_->find('\n', start);
  return list_->substr(start, list_position_ - start);
}

void InputFiles::enter(const std::filesystem::path& folder) {
  // A link may lead back to a folder that we are in.
  for (const Folder& outer : folders_) {
    if (std::filesystem::equivalent(outer.path, folder)) return;
  }
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names, std::greater{});
  folders_.push_back({folder, std::move(names)});
}

}  // namespace recto
