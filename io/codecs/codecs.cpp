#include "recto/io/codecs/codecs.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>
#include <string>

namespace recto::codecs {

BadImage truncated(std::string_view format, const File& file) {
  return BadImage(std::string(format) + " ends after " + std::to_string(file.size()) + " bytes");
}

BadImage damaged(std::string_view format, std::string_view cause) {
  return BadImage(std::string(format).append(" is damaged: ").append(cause));
}

BadImage later_pages_lost(std::string_view format) {
  return BadImage(std::string(format) +
                  " is damaged or cut short: this page and any after it are lost");
}

bool has_stretch_of_zeros(const File& file, std::uint64_t begin, std::uint64_t end) {
  constexpr std::uint64_t kStep = 1 << 16;
  const std::string zeros(256, '\0');
  for (; begin < end; begin += kStep) {
    const std::string block = file.read_at(begin, std::min(kStep + zeros.size(), end - begin));
    if (::memmem(block.data(), block.size(), zeros.data(), zeros.size()) != nullptr) return true;
  }
  return false;
}

void throw_if_out_of_memory() {
  if (errno == ENOMEM) throw std::bad_alloc();
}

}  // namespace recto::codecs
