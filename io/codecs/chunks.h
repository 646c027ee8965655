#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "recto/io/file.h"

// The labelled parts that most image files are a row of. A list ends where the file makes no sense.
namespace recto::codecs {

struct Chunk {
  std::string type;
  std::uint64_t offset = 0;  // of the content, which may run past the end of the file
  std::uint64_t size = 0;

  std::uint64_t end() const { return offset + size; }
};

std::vector<Chunk> png_chunks(const File& file);
std::vector<Chunk> webp_chunks(const File& file);
// With the boxes in the header after the one that holds them. A bare codestream has none.
std::vector<Chunk> jpeg2000_boxes(const File& file);
// The marker segments of JPEG or of a JPEG 2000 codestream, from `offset` up to the marker `last`
// and with it. The type is the marker's second byte.
std::vector<Chunk> marker_segments(const File& file, std::uint64_t offset, char last);

// The first of this type, or null.
const Chunk* find_chunk(const std::vector<Chunk>& chunks, std::string_view type);

}  // namespace recto::codecs
