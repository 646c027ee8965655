#include "recto/io/codecs/inflate.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>

#include "recto/io/codecs/codecs.h"

namespace recto::codecs {

bool inflate_at(const File& file, std::uint64_t offset, std::uint64_t size,
                const std::function<void(std::string_view)>& take) {
  if (offset >= file.size()) return false;
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> end(&stream, inflateEnd);
  std::array<Bytef, 1 << 14> input;
  std::array<Bytef, 1 << 15> output;
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.avail_in == 0) {
      stream.next_in = input.data();
      stream.avail_in = file.read_at(offset + stream.total_in, input.data(),
                                     std::min<std::uint64_t>(input.size(), size - stream.total_in));
    }
    stream.next_out = output.data();
    stream.avail_out = output.size();
    status = inflate(&stream, Z_NO_FLUSH);
    take({reinterpret_cast<const char*>(output.data()), output.size() - stream.avail_out});
  }
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  if (status == Z_STREAM_END || status == Z_BUF_ERROR) return status == Z_STREAM_END;
  throw damaged("Deflate data", stream.msg != nullptr ? stream.msg : "it needs a dictionary");
}

}  // namespace recto::codecs
