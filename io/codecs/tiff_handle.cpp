#include "recto/io/codecs/tiff_handle.h"

#include <array>
#include <cstdio>
#include <utility>

namespace recto::codecs {
namespace {

constexpr tmsize_t kLargestAllocation = tmsize_t{1} << 31;

std::string format_message(const char* format, va_list arguments) {
  std::array<char, 200> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  return text.data();
}

// Most warnings are about odd tags. These are from the fax and JPEG codecs when data runs out.
bool means_lost_pixels(std::string_view warning) {
  return warning.starts_with("Premature EOF") || warning.find("remature end") != std::string::npos;
}

}  // namespace

TiffHandle::TiffHandle(const File& file) : file_(file) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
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

  const auto read = [](thandle_t user, void* target, tmsize_t size) -> tmsize_t {
    try {
      const std::size_t count = self(user).file_.read_at(self(user).offset_, target, size);
      self(user).offset_ += count;
      self(user).ran_out_ |= std::cmp_less(count, size);
      return static_cast<tmsize_t>(count);
    } catch (const std::system_error&) {
      return -1;
    }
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
  if (tiff_ == nullptr) check(false);
}

TiffHandle::TiffHandle(const File& file, std::uint64_t directory) : TiffHandle(file) {
  if (TIFFCurrentDirOffset(get()) != directory && TIFFSetSubDirectory(get(), directory) == 0) {
    check(false);
  }
  if (field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG) {
    TIFFSetField(get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
  }
  // A tag that libtiff could do without is no reason to refuse the page.
  error_.clear();
}

void TiffHandle::check(bool succeeded) const {
  if (!succeeded || !error_.empty()) {
    throw std::runtime_error("cannot decode TIFF: " +
                             (error_.empty() ? "it is damaged or cut short" : error_));
  }
}

}  // namespace recto::codecs
