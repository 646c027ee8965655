#include "recto/io/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <sstream>
#include <system_error>
#include <utility>

#include "recto/io/bytes.h"
#include "recto/io/utf8.h"

namespace recto {
namespace {

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// Not by iconv, which loads its converters from files that a static program cannot count on.
std::string from_utf16(std::string_view bytes) {
  const bool big_endian = bytes.starts_with('\xfe');
  std::u16string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    const auto unit = load<char16_t>(bytes, at);
    units += big_endian ? static_cast<char16_t>(unit << 8 | unit >> 8) : unit;
  }
  try {
    // The space makes half of a surrogate pair at the end an error too.
    std::string text = std::filesystem::path(units + u' ').string();
    text.pop_back();
    if (bytes.size() % 2 == 0 && is_utf8(text)) return text;
  } catch (const std::filesystem::filesystem_error&) {
  }
  throw std::runtime_error("the text is not valid UTF-16");
}

}  // namespace

std::string cause_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "not enough memory"
                                                                : error.what();
}

File::File(const std::filesystem::path& path, int flags)
    : File(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

File::File(int descriptor) : descriptor_(checked(descriptor)) {}

File File::in_memory() {
  return File(::memfd_create("recto", MFD_CLOEXEC));
}

File::File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::uint64_t File::size() const {
  struct stat status {};
  checked(::fstat(descriptor_, &status));
  if (S_ISDIR(status.st_mode)) throw std::system_error(EISDIR, std::generic_category());
  return status.st_size;
}

std::size_t File::read_at(std::uint64_t offset, void* target, std::size_t size) const {
  std::size_t done = 0;
  while (done < size) {
    const ssize_t count = checked(::pread(descriptor_, static_cast<char*>(target) + done,
                                          size - done, static_cast<off_t>(offset + done)));
    if (count == 0) break;
    done += count;
  }
  return done;
}

std::string File::read_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  bytes.resize(read_at(offset, bytes.data(), size));
  return bytes;
}

std::string File::read_rest() const {
  std::string bytes;
  std::array<char, 65536> block{};
  while (const ssize_t count = checked(::read(descriptor_, block.data(), block.size()))) {
    bytes.append(block.data(), count);
  }
  return bytes;
}

void File::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    bytes.remove_prefix(checked(::write(descriptor_, bytes.data(), bytes.size())));
  }
}

void File::sync() const {
  checked(::fsync(descriptor_));
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  about_file(path, [&] {
    const File file(path, O_RDONLY);
    size_ = file.size();
    if (size_ == 0) throw std::runtime_error("the file is empty");
    address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (address_ == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  });
}

MappedFile::~MappedFile() {
  ::munmap(address_, size_);
}

std::string read_file(const std::filesystem::path& path) {
  return about_file(path, [&] { return File(path, O_RDONLY).read_rest(); });
}

std::string read_text(const std::filesystem::path& path) {
  std::string bytes = read_file(path);
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    bytes = about_file(path, [&] { return from_utf16(bytes); });
  }
  std::string text;
  text.reserve(bytes.size());
  for (std::size_t i = bytes.starts_with("\xef\xbb\xbf") ? 3 : 0; i < bytes.size(); ++i) {
    if (bytes[i] != '\r') {
      text += bytes[i];
    } else if (bytes[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

std::vector<std::string> read_lines(const std::filesystem::path& path) {
  std::istringstream text(read_text(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  about_file(path, [&] {
    // Renaming would replace a device or a pipe, where the user means to write into it.
    if (std::filesystem::is_other(path)) return File(path, O_WRONLY).write(bytes);
    // It would replace a link too, even /dev/stdout.
    const std::filesystem::path target =
        std::filesystem::is_symlink(path) ? std::filesystem::weakly_canonical(path) : path;
    const std::string draft = target.string() + ".draft" + std::to_string(::getpid());
    const File file(draft, O_WRONLY | O_CREAT | O_TRUNC);
    try {
      file.write(bytes);
      file.sync();
      checked(::rename(draft.c_str(), target.c_str()));
    } catch (...) {
      ::unlink(draft.c_str());
      throw;
    }
  });
}

}  // namespace recto
