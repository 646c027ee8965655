#include "recto/io/codecs/chunks.h"

#include <algorithm>
#include <utility>

#include "recto/io/codecs/scanner.h"

namespace recto::codecs {

std::vector<Chunk> png_chunks(const File& file) {
  std::vector<Chunk> chunks;
  for (std::uint64_t at = 8;; at = chunks.back().end() + 4) {
    const std::string head = file.read_at(at, 8);
    if (head.size() < 8 || head[4] == '\0') return chunks;
    chunks.push_back({head.substr(4), at + 8, number_at(head, 0, 4)});
    if (head.ends_with("IEND")) return chunks;
  }
}

std::vector<Chunk> webp_chunks(const File& file) {
  std::vector<Chunk> chunks;
  for (std::uint64_t at = 12;; at = (chunks.back().end() + 1) / 2 * 2) {
    const std::string head = file.read_at(at, 8);
    if (head.size() < 8 || head[0] == '\0') return chunks;
    chunks.push_back({head.substr(0, 4), at + 8, number_at(head, 4, 4, false)});
  }
}

std::vector<Chunk> jpeg2000_boxes(const File& file) {
  std::vector<Chunk> boxes;
  if (file.read_at(0, 2) == "\xff\x4f") return boxes;
  const std::uint64_t end = file.size();
  for (std::uint64_t at = 0; at + 8 <= end;) {
    const std::string head = file.read_at(at, 16);
    const std::string type = head.substr(4, 4);
    const std::uint64_t stated = number_at(head, 0, 4);
    const std::uint64_t head_size = stated == 1 ? 16 : 8;
    const std::uint64_t size = stated == 0   ? end - at
                               : stated == 1 ? number_at(head, 8, 8)
                                             : stated;
    if (size < head_size || size >> 62 != 0) break;
    boxes.push_back({type, at + head_size, size - head_size});
    at += type == "jp2h" || type == "res " ? head_size : size;
  }
  return boxes;
}

std::vector<Chunk> marker_segments(const File& file, std::uint64_t offset, char last) {
  std::vector<Chunk> segments;
  Scanner scanner("", file, offset);
  for (int previous = 0; scanner.peek() != Scanner::kEnd;) {
    // As decoders do, this passes over stray bytes between segments.
    const int code = scanner.byte();
    if (std::exchange(previous, code) != 0xff || code == 0 || code == 0xff) continue;
    const std::uint64_t length = number_at(file.read_at(scanner.offset(), 2), 0, 2);
    segments.push_back(
        {{static_cast<char>(code)}, scanner.offset() + 2, std::max<std::uint64_t>(length, 2) - 2});
    if (static_cast<char>(code) == last) break;
    scanner.skip(length);
  }
  return segments;
}

const Chunk* find_chunk(const std::vector<Chunk>& chunks, std::string_view type) {
  const auto found = std::ranges::find(chunks, type, &Chunk::type);
  return found == chunks.end() ? nullptr : &*found;
}

}  // namespace recto::codecs
