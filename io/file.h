#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "recto/io/machine_error.h"

namespace recto {

// The whole of a file, or of a pipe.
std::string read_file(const std::filesystem::path& path);

// A text file in UTF-8, or in UTF-16 with a byte-order mark. The mark is dropped, every line
// ending becomes LF, and bytes that are not UTF-8 stay as they are, since file names may hold them.
// "-" is standard input.
std::string read_text(const std::filesystem::path& path);
std::vector<std::string> read_lines(const std::filesystem::path& path);

// Replaces `path`, or the file that it links to, in one step: a failure or a crash leaves what was
// there before.
void write_file(const std::filesystem::path& path, std::string_view bytes);

// What to tell the user.
std::string cause_of(const std::exception& error);

// Whether the machine is to blame and not the input: a MachineError, no memory, or such an errno.
bool is_machine_fault(const std::exception& error);

// Calls `action`, and puts the file's name before the message of any failure, once.
template <class Action>
auto about_file(const std::filesystem::path& path, Action action) {
  try {
    return action();
  } catch (const std::exception& error) {
    const std::string name = path.string() + ": ";
    const std::string cause = cause_of(error);
    const std::string message = cause.starts_with(name) ? cause : name + cause;
    if (is_machine_fault(error)) throw MachineError(message);
    throw std::runtime_error(message);
  }
}

// An open file descriptor. Failures are MachineErrors or else std::system_errors, and their message
// is the cause alone.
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

// A file that is written in one step after long work, and is claimed before it. Nothing is on the
// disk until then, so a run that fails or is killed leaves nothing behind.
class OutputFile {
 public:
  // Throws if the file cannot be written, if another run has claimed it, or if it exists and
  // `force` is not true. A command that has no --force leaves that out.
  explicit OutputFile(std::filesystem::path path, std::optional<bool> force = std::nullopt);

  // Without `force`, refuses a file that has appeared since the claim.
  void write(std::string_view bytes) const;

 private:
  std::runtime_error taken() const;

  std::filesystem::path path_;
  std::optional<bool> force_;
  std::optional<File> lock_;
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
