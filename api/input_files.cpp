#include "recto/api/input_files.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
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

int page_number(std::string_view text) {
  // A column of numbers with gaps comes back from pandas as "3.0".
  if (text.ends_with(".0")) text.remove_suffix(2);
  int page = 0;
  const bool whole = std::from_chars(text.begin(), text.end(), page).ptr == text.end();
  return whole ? std::max(page, 0) : 0;
}

InputFile named_file(const std::string& name, const std::filesystem::path& folder) {
  const auto exists = [&](const std::string& path) {
    std::error_code absent;
    return std::filesystem::exists(std::filesystem::symlink_status(folder / path, absent));
  };
  const std::size_t mark = name.rfind(kPageMark);
  if (mark == std::string::npos || exists(name)) return {name};
  const std::string pages = name.substr(mark + kPageMark.size());
  const std::size_t dash = pages.find('-');
  InputFile file{name.substr(0, mark), {}, page_number(pages.substr(0, dash))};
  file.last_page =
      dash == std::string::npos ? file.first_page : page_number(pages.substr(dash + 1));
  if (file.first_page > 0 && file.first_page <= file.last_page) return file;
  return {name, exists(file.path) ? "pages count from 1, as in #page=3 or #page=3-7" : ""};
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
    const InputFile file = folders_.empty() ? named_file(*path) : InputFile{*path};
    try {
      if (std::optional<InputFile> found = visit(file)) return found;
    } catch (const std::filesystem::filesystem_error& error) {
      if (is_machine_fault(error)) throw MachineError(cause_of(error));
      return InputFile{file.path, error.code().message()};
    }
  }
  return std::nullopt;
}

// Enters a folder, and passes over what is known to be no image.
std::optional<InputFile> InputFiles::visit(const InputFile& file) {
  const std::filesystem::path path = file.path;
  std::error_code unknown;
  const auto status = std::filesystem::status(path, unknown);
  if (std::filesystem::is_directory(status) && path != "-") {
    if (file.first_page > 0) return InputFile{path, "a folder has no page numbers"};
    if (is_new(path)) enter(path);
    return std::nullopt;
  }
  if (folders_.empty()) return file;
  // Emacs marks a file that is being edited with a link to nowhere.
  const bool is_lock = unknown && path.filename().native().starts_with(".#");
  if (is_lock || std::filesystem::is_other(status)) return std::nullopt;
  // Whatever its name, what cannot be read may be a scan, or a link to a folder of them.
  const bool may_be_image = ::eaccess(path.c_str(), R_OK) != 0 ||
                            about_file(path, [&] { return claims_to_be_image(path); });
  return may_be_image ? std::optional(file) : std::nullopt;
}

// A folder goes by its own name where the walk reaches that, and else by the first link to it.
bool InputFiles::is_new(const std::filesystem::path& folder) {
  const std::filesystem::path real = std::filesystem::canonical(folder);
  if (folders_.empty()) {
    trees_ = {real};
    return true;
  }
  if (!std::filesystem::is_symlink(folder)) return !trees_.contains(real);
  std::filesystem::path outer;
  for (const std::filesystem::path& name : real) {
    if (trees_.contains(outer /= name)) return false;
  }
  return trees_.insert(real).second;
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
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names, std::greater{});
  folders_.push_back({folder, std::move(names)});
}

}  // namespace recto
