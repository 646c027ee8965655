#include "recto/io/result_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace recto {
namespace {

File open_output(const std::filesystem::path& path, bool is_stream, bool resume) {
  if (path.empty()) return File(::dup(STDOUT_FILENO));
  if (is_stream) return about_file(path, [&] { return File(path, O_WRONLY); });
  if (!resume && std::filesystem::is_regular_file(path)) {
    const bool resumable = std::filesystem::exists(path.string() + ".run.json");
    throw std::runtime_error(path.string() + " exists: " +
                             (resumable ? "add --resume to go on with it" : "choose another name") +
                             ", or remove it");
  }
  return about_file(path, [&] {
    File file(path, O_WRONLY | O_APPEND | O_CREAT | (resume ? 0 : O_EXCL));
    // Some cluster file systems have no locks at all, which is no reason to refuse.
    if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw std::runtime_error("another run is writing to it");
    }
    return file;
  });
}

std::string member(const Provenance::value_type& entry) {
  return "  " + json_string(entry.first) + ": " + json_string(entry.second);
}

// Not in one step, and it need not be: it counts only once there are records.
void write_provenance(const std::string& path, const Provenance& provenance) {
  std::string text = "{";
  for (const auto& entry : provenance) text += (text.size() > 1 ? ",\n" : "\n") + member(entry);
  about_file(path, [&] {
    const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
    file.write(text + "\n}\n");
    file.sync();
  });
}

void check_provenance(const std::string& path, const Provenance& provenance) {
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error("cannot resume without " + path + ", which says how the run began");
  }
  const std::string text = read_file(path);
  const auto changed = std::ranges::find_if(
      provenance, [&](const auto& entry) { return text.find(member(entry)) == std::string::npos; });
  if (changed != provenance.end()) {
    throw std::runtime_error("cannot resume: " + changed->first + " is now " + changed->second +
                             ", which is not what " + path + " says");
  }
}

bool is_inside(const std::string& path, const std::string& folder) {
  return path.starts_with(folder.ends_with('/') ? folder : folder + '/');
}

}  // namespace

ResultFile::ResultFile(const std::filesystem::path& path, RecordFormat format,
                       const Provenance& provenance, bool resume)
    : name_(path.empty() ? "standard output" : path.string()),
      format_(std::move(format)),
      is_stream_(path.empty() || std::filesystem::is_other(path)),
      file_(open_output(path, is_stream_, resume)) {
  if (!is_stream_ && file_.size() > 0) {
    check_provenance(name_ + ".run.json", provenance);
    earlier_.open(path, std::ios::binary);
    if (!earlier_) throw std::runtime_error("cannot resume: " + name_ + " cannot be read");
  } else if (!is_stream_) {
    write_provenance(name_ + ".run.json", provenance);
  }
  if (!format_.heading().empty() && !next_earlier_record()) append(format_.heading());
}

std::optional<std::string> ResultFile::next_earlier_record() {
  if (put_back_) return std::exchange(put_back_, std::nullopt);
  if (!earlier_.is_open()) return std::nullopt;
  std::string text;
  for (std::string line; std::getline(earlier_, line) && !earlier_.eof();) {
    text.append(line) += '\n';
    if (format_.is_whole(text)) {
      size_ += text.size();
      return text;
    }
  }
  if (earlier_.bad()) throw std::runtime_error("cannot resume: " + name_ + " cannot be read");
  earlier_.close();
  // What is left is the part of a record that was being written.
  std::filesystem::resize_file(name_, size_);
  return std::nullopt;
}

bool ResultFile::already_has(const std::string& path, int page) {
  if (!failed_whole_.empty()) {
    if (path == failed_whole_ ? page > 1 : is_inside(path, failed_whole_)) return true;
    failed_whole_.clear();
  }
  const std::optional<std::string> text = next_earlier_record();
  if (!text) return false;
  if (page == 0 && format_.is_about(*text, path, 1)) {
    take_pages(*text, path);
  } else if (format_.is_about(*text, path, page)) {
    if (format_.is_error(*text, path, page)) ++earlier_errors_;
  } else if (!take_failed_whole(*text, path)) {
    throw std::runtime_error("cannot resume: the input has changed, and the next record in " +
                             name_ + " is not about " + path);
  }
  return true;
}

// Whether `text` is the error of the file `path` as a whole, or of a folder that holds it.
bool ResultFile::take_failed_whole(std::string_view text, const std::string& path) {
  for (std::size_t size = path.size(); size > 0; --size) {
    if (size < path.size() && path[size] != '/' && path[size - 1] != '/') continue;
    const std::string whole = path.substr(0, size);
    if (format_.is_about(text, whole, 0) && format_.is_error(text, whole, 0)) {
      failed_whole_ = whole;
      ++earlier_errors_;
      return true;
    }
  }
  return false;
}

// Passes the records of a file that no longer opens, from that of its first page.
void ResultFile::take_pages(std::string text, const std::string& path) {
  for (int page = 1; format_.is_about(text, path, page); ++page) {
    if (format_.is_error(text, path, page)) ++earlier_errors_;
    std::optional<std::string> next = next_earlier_record();
    // Only a later record shows that none of its pages is missing.
    if (!next) {
      throw std::runtime_error("cannot resume: the run stopped in " + path +
                               ", whose pages cannot be read now");
    }
    text = std::move(*next);
  }
  put_back_ = std::move(text);
}

void ResultFile::write(const Record& record) {
  append(format_.text(record));
}

void ResultFile::append(std::string_view text) {
  try {
    about_file(name_, [&] { file_.write(text); });
  } catch (...) {
    // A full disk must leave whole records.
    std::error_code ignored;
    if (!is_stream_) std::filesystem::resize_file(name_, size_, ignored);
    throw;
  }
  size_ += text.size();
}

void ResultFile::finish() {
  if (next_earlier_record()) {
    throw std::runtime_error("cannot resume: " + name_ +
                             " has more records than the input has pages");
  }
  if (!is_stream_) about_file(name_, [&] { file_.sync(); });
}

}  // namespace recto
