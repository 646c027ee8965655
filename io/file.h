#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace recto {

// The whole of a file, or of a pipe.
std::string read_file(const std::filesystem::path& path);

// A text file in UTF-8, or in UTF-16 with a byte-order mark. The mark is dropped, every line
// ending becomes LF, and bytes that are not UTF-8 stay as they are, since file names may hold them.
std::string read_text(const std::filesystem::path& path);
std::vector<std::string> read_lines(const std::filesystem::path& path);

// Replaces `path`, or the file that it links to, in one step: a failure or a crash leaves what was
// there before.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// What to tell the user.
std::string cause_of(const std::exception& error);

// Calls `action`, and puts the file's name before the message of any failure.
template <class Action>
auto about_file(const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const std::exception& error) {
    throw std::runtime_error(path.string() + ": " + cause_of(error));
  }
}

// An open file descriptor. Failures are std::system_errors whose message is the cause alone.
class File {
 public:
  // `flags` are those of open(2).
  File(const std::filesystem::path& path, int flags);
  explicit File(int descriptor);
  // Empty, nameless, and gone when it is closed.
  static File in_memory();
  File(File&& other) noexcept;
  File& operator=(File&& other) = delete;
  ~File();

  int descriptor() const { return descriptor_; }
  std::uint64_t size() const;
  // Fewer than `size` bytes only at the end of the file.
  std::size_t read_at(std::uint64_t offset, void* target, std::size_t size) const;
  std::string read_at(std::uint64_t offset, std::size_t size) const;
  // From the current position, which is all that a pipe allows.
  std::string read_rest() const;
  void write(std::string_view bytes) const;
  void sync() const;

 private:
  int descriptor_;
};

// A regular file, mapped read-only.
class MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(address_), size_}; }

 private:
  void* address_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace recto
