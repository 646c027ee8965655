#include "recto/io/codecs/tiff_handle.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/tiff_directory.h"

namespace recto::codecs {
namespace {

constexpr tmsize_t kLargestAllocation = tmsize_t{1} << 31;

std::string format_message(const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

// Most warnings are about odd tags. After these, a codec goes on with pixels that it made up.
bool means_lost_pixels(std::string_view warning) {
  const auto mentions = [&](const char* words) { return warning.find(words) != std::string::npos; };
  // Stray bytes are harmless in the header of a JPEG stream, and not before a restart or the end.
  if (mentions("extraneous")) {
    return std::string_view("012345679").find(warning.back()) != std::string::npos &&
           mentions("marker 0xd");
  }
  return std::ranges::any_of(
      std::array{"Premature E", "Premature end", "Line length mismatch", "Bad code word",
                 "Uncompressed data", "Corrupt JPEG data", "Inconsistent progression",
                 "avoid buffer overrun", "lack of data"},
      mentions);
}

}  // namespace

// libtiff is shown a header by which this directory is the first. Told to go to it, libtiff would
// count all those before it, for every page.
TiffHandle::TiffHandle(const File& file, std::uint64_t directory)
    : file_(file), header_(TiffDirectory::header_for(file, directory)) {
  errno = 0;
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (options == nullptr) throw std::bad_alloc();
  const auto on_error = [](TIFF*, void* user, const char*, const char* format, va_list arguments) {
    self(user).error_ = format_message(format, arguments);
    return 1;
  };
  const auto on_warning = [](TIFF*, void* user, const char*, const char* format,
                             va_list arguments) {
    const std::string warning = format_message(format, arguments);
    if (means_lost_pixels(warning)) self(user).error_ = warning;
    return 1;
  };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, this);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), kLargestAllocation);

  const auto read = [](thandle_t user, void* target, tmsize_t size) {
    return self(user).read(target, size);
  };
  const auto seek = [](thandle_t user, toff_t offset, int whence) -> toff_t {
    TiffHandle& handle = self(user);
    if (whence != SEEK_SET) offset += whence == SEEK_CUR ? handle.offset_ : handle.file_.size();
    return handle.offset_ = offset;
  };
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", "rm", this, read, [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; }, seek,
      [](thandle_t) { return 0; }, [](thandle_t user) -> toff_t { return self(user).file_.size(); },
      nullptr, nullptr, options.get()));
  if (tiff_ == nullptr || read_failure_) check(false);
  if (field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  // A tag that libtiff could do without is no reason to refuse the page.
  error_.clear();
}

tmsize_t TiffHandle::read(void* target, tmsize_t size) {
  if (offset_ >> 62 != 0) return 0;
  try {
    const std::size_t count = file_.read_at(offset_, target, size);
    if (offset_ < header_.size()) header_.copy(static_cast<char*>(target), count, offset_);
    offset_ += count;
    return static_cast<tmsize_t>(count);
  } catch (const std::exception&) {
    read_failure_ = std::current_exception();
    return -1;
  }
}

void TiffHandle::check(bool succeeded) const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  if (!succeeded || !error_.empty()) {
    throw_if_out_of_memory();
    throw BadImage("cannot decode TIFF: " +
                   (error_.empty() ? "it is damaged or cut short" : error_));
  }
  errno = 0;
}

}  // namespace recto::codecs
