#include "recto/io/file.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

#include "recto/io/bytes.h"
#include "recto/io/checksum.h"
#include "recto/io/utf8.h"

namespace recto {
namespace {

namespace fs = std::filesystem;

// The last six are a disk or a file server that does not answer.
bool is_machine_errno(std::error_code code) {
  constexpr std::array kCodes{EMFILE, ENFILE, ENOMEM, ENOBUFS,  EAGAIN,    ENOSPC,    EDQUOT,
                              EFBIG,  EIO,    ESTALE, ENOTCONN, ETIMEDOUT, EHOSTDOWN, EHOSTUNREACH};
  return std::ranges::any_of(kCodes, [&](int number) {
    return code == std::error_condition(number, std::generic_category());
  });
}

[[noreturn]] void throw_errno() {
  const std::error_code code(errno, std::generic_category());
  if (is_machine_errno(code)) throw MachineError(code.message());
  throw std::system_error(code);
}

template <class Result>
Result checked(Result result) {
  if (result < 0) throw_errno();
  return result;
}

// Repeats a read or a write that a signal broke off, and waits on a stream that a parent process
// has made non-blocking.
template <class Transfer>
std::size_t patiently(int descriptor, short event, Transfer transfer) {
  for (;;) {
    const ssize_t count = transfer();
    if (count >= 0 || (errno != EINTR && errno != EAGAIN)) return checked(count);
    pollfd stream{descriptor, event, 0};
    ::poll(&stream, 1, -1);
  }
}

// Renaming onto a link would replace the link, even /dev/stdout.
fs::path behind_links(const fs::path& path) {
  return fs::absolute(fs::is_symlink(path) ? fs::weakly_canonical(path) : path);
}

// A new file in the folder of `target`. It is removed unless it takes the target's place.
class Draft {
 public:
  explicit Draft(fs::path target)
      : target_(std::move(target)),
        path_(target_.parent_path() / (".recto-draft-" + std::to_string(std::random_device{}()))),
        file_(path_, O_WRONLY | O_CREAT | O_EXCL) {}
  ~Draft() { ::unlink(path_.c_str()); }

  // False if the target exists and may not be replaced.
  bool publish(std::string_view bytes, bool replace) const {
    file_.write(bytes);
    file_.sync();
    if (!replace) {
      // Unlike a rename, this fails if the name is taken. FAT has no links, and gets only a look.
      if (::link(path_.c_str(), target_.c_str()) == 0) return true;
      if (fs::exists(fs::symlink_status(target_))) return false;
    }
    checked(::rename(path_.c_str(), target_.c_str()));
    return true;
  }

 private:
  fs::path target_;
  fs::path path_;
  File file_;
};

// A name is claimed by a lock on the byte of its folder that its checksum points at, which ends
// with the process. It only spares a second run its work: Draft::publish() is what protects files.
std::optional<File> lock_name(const fs::path& target) {
  const int descriptor = ::open(target.parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  File folder(descriptor);
  struct flock own {};
  own.l_type = F_RDLCK;  // the only kind that a folder can have
  own.l_start = static_cast<off_t>(checksum_of(target.filename().native()) >> 2);
  own.l_len = 1;
  struct flock other = own;
  other.l_type = F_WRLCK;
  if (::fcntl(descriptor, F_OFD_GETLK, &other) == 0 && other.l_type != F_UNLCK) {
    throw std::runtime_error("another run is writing to it");
  }
  ::fcntl(descriptor, F_OFD_SETLK, &own);
  return folder;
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
    std::string text = fs::path(units + u' ').string();
    text.pop_back();
    if (bytes.size() % 2 == 0 && is_utf8(text)) return text;
  } catch (const fs::filesystem_error&) {
  }
  throw std::runtime_error("the text is not valid UTF-16");
}

}  // namespace

std::string cause_of(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "not enough memory";
  const auto* of_path = dynamic_cast<const fs::filesystem_error*>(&error);
  if (of_path == nullptr) return error.what();
  const std::string path = of_path->path1();
  return (path.empty() ? "" : path + ": ") + of_path->code().message();
}

bool is_machine_fault(const std::exception& error) {
  if (const auto* system = dynamic_cast<const std::system_error*>(&error)) {
    return is_machine_errno(system->code());
  }
  return dynamic_cast<const MachineError*>(&error) != nullptr ||
         dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

File::File(const fs::path& path, int flags) : File(::open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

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
    const std::size_t count = patiently(descriptor_, POLLIN, [&] {
      return ::pread(descriptor_, static_cast<char*>(target) + done, size - done,
                     static_cast<off_t>(offset + done));
    });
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
  const auto read = [&] { return ::read(descriptor_, block.data(), block.size()); };
  while (const std::size_t count = patiently(descriptor_, POLLIN, read)) {
    bytes.append(block.data(), count);
  }
  return bytes;
}

void File::write(std::string_view bytes) const {
  const auto write = [&] { return ::write(descriptor_, bytes.data(), bytes.size()); };
  while (!bytes.empty()) bytes.remove_prefix(patiently(descriptor_, POLLOUT, write));
}

void File::sync() const {
  checked(::fsync(descriptor_));
}

OutputFile::OutputFile(fs::path path, std::optional<bool> force)
    : path_(std::move(path)), force_(force) {
  const fs::file_status status = fs::status(path_);
  if (fs::is_directory(status)) throw std::runtime_error(path_.string() + " is a folder");
  if (force_ != true && fs::exists(fs::symlink_status(path_))) throw taken();
  about_file(path_, [&] {
    if (fs::is_other(status)) {
      checked(::access(path_.c_str(), W_OK));
      return;
    }
    const fs::path target = behind_links(path_);
    if (!fs::is_directory(target.parent_path())) {
      throw std::runtime_error("there is no folder " + target.parent_path().string());
    }
    if (std::optional<File> lock = lock_name(target)) lock_.emplace(std::move(*lock));
    const Draft trial(target);
  });
}

void OutputFile::write(std::string_view bytes) const {
  if (force_ == true) return write_file(path_, bytes);
  if (!about_file(path_, [&] { return Draft(path_).publish(bytes, false); })) throw taken();
}

std::runtime_error OutputFile::taken() const {
  return std::runtime_error(
      path_.string() + " exists: " +
      (force_.has_value() ? "add --force to replace it" : "choose another name, or remove it"));
}

MappedFile::MappedFile(const fs::path& path) {
  about_file(path, [&] {
    const File file(path, O_RDONLY);
    size_ = file.size();
    if (size_ == 0) throw std::runtime_error("the file is empty");
    address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (address_ == MAP_FAILED) throw_errno();
  });
}

MappedFile::~MappedFile() {
  ::munmap(address_, size_);
}

std::string read_file(const fs::path& path) {
  return about_file(path, [&] { return File(path, O_RDONLY).read_rest(); });
}

std::string read_text(const fs::path& path) {
  // A socket cannot be opened again as /dev/stdin.
  const auto standard_input = [] { return File(::dup(STDIN_FILENO)).read_rest(); };
  std::string bytes = path == "-" ? about_file("standard input", standard_input) : read_file(path);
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

std::vector<std::string> read_lines(const fs::path& path) {
  std::istringstream text(read_text(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

void write_file(const fs::path& path, std::string_view bytes) {
  about_file(path, [&] {
    // Renaming would replace a device or a pipe, where the user means to write into it.
    if (fs::is_other(path)) return File(path, O_WRONLY).write(bytes);
    Draft(behind_links(path)).publish(bytes, true);
  });
}

}  // namespace recto
