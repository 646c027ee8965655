#include "recto/api/result_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "recto/api/label_table.h"

namespace recto {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

File open_output(const std::filesystem::path& path, const ProvenanceFile& provenance,
                 bool is_stream, bool resume) {
  if (path.empty()) return File(::dup(STDOUT_FILENO));
  if (is_stream) return about_file(path, [&] { return File(path, O_WRONLY); });
  const bool exists = std::filesystem::is_regular_file(path);
  if (exists && !resume) {
    throw std::runtime_error(
        path.string() + " exists: " +
        (provenance.exists() ? "add --resume to go on with it" : "choose another name") +
        ", or remove it");
  }
  if (!exists || std::filesystem::is_empty(path))
    about_file(path, [&] { provenance.check_room(); });
  return about_file(path, [&] {
    File file(path, O_WRONLY | O_APPEND | O_CREAT | (resume ? 0 : O_EXCL));
    // Some cluster file systems have no locks at all, which is no reason to refuse.
    if (::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw std::runtime_error("another run is writing to it");
    }
    return file;
  });
}

bool is_blank(std::string_view line) {
  return line.find_first_not_of(", \t") == std::string_view::npos;
}

bool is_inside(const std::string& path, const std::string& folder) {
  return path.starts_with(folder.ends_with('/') ? folder : folder + '/');
}

}  // namespace

ResultFile::ResultFile(const std::filesystem::path& path, RecordFormat format,
                       const Provenance& provenance, bool resume)
    : name_(path.empty() ? "standard output" : path.string()),
      format_(std::move(format)),
      provenance_(name_, provenance),
      is_stream_(path.empty() || std::filesystem::is_other(path)),
      file_(open_output(path, provenance_, is_stream_, resume)),
      size_(is_stream_ ? 0 : file_.size()) {
  if (size_ > 0) {
    is_other_release_ = provenance_.check_same();
    const bool has_mark =
        about_file(path, [&] { return File(path, O_RDONLY).read_at(0, 3); }) == kByteOrderMark;
    earlier_.open(path, std::ios::binary);
    if (!earlier_.ignore(has_mark ? 3 : 0)) {
      throw std::runtime_error("cannot resume: " + name_ + " cannot be read");
    }
  } else if (!is_stream_) {
    provenance_.write();
  }
  if (!format_.heading().empty()) begin_table();
}

void ResultFile::begin_table() {
  const std::optional<std::string> heading = next_earlier_record();
  if (!heading && format_.heading().starts_with(tail_)) {
    cut_to(size_ - std::exchange(tail_, {}).size());
    append(format_.heading());
  } else if (!format_.adopt_heading(heading.value_or(tail_))) {
    const std::string& own = format_.heading();
    refuse("is not the header " + own.substr(0, own.size() - 1) + " in UTF-8");
  } else if (!heading) {
    tail_.clear();
    append("\n");
  }
}

std::optional<std::string> ResultFile::next_earlier_record() {
  if (put_back_) return std::exchange(put_back_, std::nullopt);
  // An empty line is the answer for a blank image, and anywhere else an editor's.
  const bool may_be_empty = format_.style() == RecordStyle::kAnswer && lines_read_ == 0;
  while (std::optional<std::string> text = read_record()) {
    if (format_.has_stray_quote(*text)) refuse("has a stray quote (\")");
    if (may_be_empty || !is_blank(*text)) return text;
  }
  return std::nullopt;
}

// Up to the next LF, CRLF or CR outside quotes. What has no such end becomes the tail.
std::optional<std::string> ResultFile::read_record() {
  if (!earlier_.is_open()) return std::nullopt;
  line_ = lines_read_ + 1;
  std::string text;
  CsvRow row;
  for (char c = 0; earlier_.get(c); text += c) {
    const bool is_break = c == '\n' || (c == '\r' && earlier_.peek() != '\n');
    if (is_break) ++lines_read_;
    if (is_break && !row.in_quotes()) {
      const bool is_pair = text.ends_with('\r');
      if (line_ending_.empty()) line_ending_ = is_pair ? "\r\n" : std::string(1, c);
      return text.substr(0, text.size() - (is_pair ? 1 : 0));
    }
    if (format_.style() == RecordStyle::kCsv) row.add(c);
  }
  if (earlier_.bad()) throw std::runtime_error("cannot resume: " + name_ + " cannot be read");
  earlier_.close();
  tail_ = std::move(text);
  // A power cut can leave zeros where the last bytes should be.
  if (const std::size_t zeros = tail_.size() - (tail_.find_last_not_of('\0') + 1);
      zeros > 0 && tail_.find('\0') == tail_.size() - zeros) {
    tail_.resize(tail_.size() - zeros);
    cut_to(size_ - zeros);
  }
  return std::nullopt;
}

bool ResultFile::already_has(const std::string& path, int page, std::size_t input) {
  if (!failed_whole_.empty()) {
    const bool is_later_page = page > 1 && input == failed_input_;
    if (path == failed_whole_ ? is_later_page : is_inside(path, failed_whole_)) return true;
    failed_whole_.clear();
  }
  const std::optional<std::string> text = next_earlier_record();
  if (!text) return false;
  failed_input_ = input;
  if (page == 0 && format_.is_about(*text, path, 1)) {
    take_pages(*text, path);
  } else if (format_.is_about(*text, path, page)) {
    if (format_.is_error(*text, path, page)) ++earlier_errors_;
  } else if (!take_failed_whole(*text, path)) {
    refuse("is not about " + row_name(path, page) + ": the input has changed, or that line has");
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
  std::string text = format_.text(record);
  if (!tail_.empty() && keeps_tail(record, text)) return;
  append(std::move(text));
  if (!record.error.empty()) ++new_errors_;
}

// The tail is the start of this page's record, or a record that a user saved with no line ending.
bool ResultFile::keeps_tail(const Record& record, std::string_view fresh) {
  const std::string tail = std::exchange(tail_, {});
  if (is_blank(tail) || format_.is_cut_short(tail, fresh)) {
    if (!is_blank(tail) && fresh != tail + '\n') mended_line_ = line_;
    cut_to(size_ - tail.size());
    return false;
  }
  // A plain line does not show where it ends, and another release may well answer otherwise.
  const bool is_plain =
      format_.style() != RecordStyle::kJson && format_.style() != RecordStyle::kCsv;
  if (format_.has_stray_quote(tail)) refuse("has a stray quote (\")");
  if (!format_.is_about(tail, record.path, record.page) || !format_.is_whole(tail) ||
      (is_plain && is_other_release_)) {
    refuse("has no line ending, and is not the start of the next record: end it or remove it");
  }
  if (format_.is_error(tail, record.path, record.page)) ++new_errors_;
  append("\n");
  return true;
}

void ResultFile::cut_to(std::uint64_t size) {
  if (size != size_) std::filesystem::resize_file(name_, size);
  size_ = size;
}

// `text` is empty, or ends with LF.
void ResultFile::append(std::string text) {
  if (std::exchange(is_other_release_, false)) provenance_.note_resumption();
  if (!text.empty() && !line_ending_.empty()) text.replace(text.size() - 1, 1, line_ending_);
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
  if (next_earlier_record() || !is_blank(tail_)) {
    throw std::runtime_error("cannot resume: " + name_ +
                             " has more records than the input has pages");
  }
  if (!is_stream_) about_file(name_, [&] { file_.sync(); });
}

void ResultFile::refuse(const std::string& fault) const {
  throw std::runtime_error("cannot resume: line " + std::to_string(line_) + " of " + name_ + " " +
                           fault);
}

}  // namespace recto
