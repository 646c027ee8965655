#pragma once

#include <tiffio.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <string>

#include "recto/io/file.h"

namespace recto::codecs {

// libtiff's view of a file, with a position and error messages of its own.
class TiffHandle {
 public:
  // At the directory with this offset, ready to decode.
  TiffHandle(const File& file, std::uint64_t directory);
  TiffHandle(const TiffHandle&) = delete;
  TiffHandle& operator=(const TiffHandle&) = delete;

  TIFF* get() const { return tiff_.get(); }

  template <class T>
  T field(std::uint32_t tag, T fallback = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &fallback);
    return fallback;
  }

  // Throws on failure, and also if libtiff has complained and then gone on with made-up pixels.
  void check(bool succeeded) const;

 private:
  static TiffHandle& self(void* user) { return *static_cast<TiffHandle*>(user); }

  tmsize_t read(void* target, tmsize_t size);

  const File& file_;
  std::string header_;
  std::uint64_t offset_ = 0;
  std::exception_ptr read_failure_;
  std::string error_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFClose};
};

}  // namespace recto::codecs
