#include "recto/io/codecs/embedded.h"

#include <algorithm>
#include <cerrno>

#include "recto/io/codecs/codecs.h"
#include "recto/io/codecs/inflate.h"

namespace recto::codecs {

void check_embedded(const File& file, const EmbeddedStream& stream) try {
  if (stream.offset >= file.size()) return;
  const std::uint64_t size = std::min(stream.size, file.size() - stream.offset);
  if (!has_stretch_of_zeros(file, stream.offset, stream.offset + size)) return;
  if (stream.codec == EmbeddedStream::Codec::kDeflate) {
    if (inflate_at(file, stream.offset, size, [](std::string_view) {})) return;
    throw damaged("Deflate data", "it has no end");
  }
  errno = 0;
  const File copy = File::in_memory();
  const DecodeOptions smallest{.grey = true, .max_pixels = 0};
  if (stream.codec == EmbeddedStream::Codec::kJpeg2000) {
    copy.write(file.read_at(stream.offset, size));
    read_jpeg2000(copy, smallest);
    return;
  }
  std::string bytes = file.read_at(stream.offset, size);
  // The tables lose their end marker and the image its start marker. It may have no end marker.
  if (stream.tables.size() > 2) bytes.replace(0, 2, stream.tables, 0, stream.tables.size() - 2);
  copy.write(bytes + "\xff\xd9");
  read_jpeg(copy, smallest);
} catch (const UnknownForm&) {
  // The decoder that drew it knows more forms than ours.
  return;
}

}  // namespace recto::codecs
