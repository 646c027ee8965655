#include "recto/io/codecs/tiff_pages.h"

#include <tiff.h>

#include <algorithm>
#include <unordered_set>

#include "recto/io/codecs/tiff_directory.h"

namespace recto::codecs {
namespace {

constexpr std::uint64_t kMostChildren = 1 << 16;

// One directory. As it stands, one that could not be read.
struct Subfile {
  std::uint64_t offset = 0;
  double pixels = 0;
  bool is_reduced = false;
  bool is_mask = false;

  bool is_page() const { return !is_reduced && !is_mask; }
};

// Adds the directories that are linked from `offset` and have not been seen, and tells whether the
// chain then ends.
bool follow_chain(const File& file, std::uint64_t offset, std::unordered_set<std::uint64_t>& seen,
                  std::vector<Subfile>& chain) {
  while (offset != 0 && seen.insert(offset).second) {
    const TiffDirectory tags(file, offset);
    if (!tags.has(TIFFTAG_IMAGEWIDTH)) {
      chain.emplace_back();
      return true;
    }
    const std::vector<std::uint64_t> kinds = tags.integers(TIFFTAG_SUBFILETYPE, 1);
    const std::uint64_t kind = kinds.empty() ? 0 : kinds[0];
    chain.push_back({offset, tags.number(TIFFTAG_IMAGEWIDTH) * tags.number(TIFFTAG_IMAGELENGTH),
                     (kind & FILETYPE_REDUCEDIMAGE) != 0 ||
                         tags.number(TIFFTAG_OSUBFILETYPE) == OFILETYPE_REDUCEDIMAGE,
                     (kind & FILETYPE_MASK) != 0});
    offset = tags.next();
  }
  return offset == 0;
}

}  // namespace

std::vector<std::uint64_t> find_tiff_pages(const File& file) {
  std::unordered_set<std::uint64_t> seen;
  std::vector<Subfile> parents;
  if (!follow_chain(file, TiffDirectory::first(file), seen, parents)) parents.emplace_back();

  std::vector<std::uint64_t> pages;
  for (const Subfile& parent : parents) {
    if (parent.is_page()) pages.push_back(parent.offset);
    // Cameras and some scanners put a thumbnail first, and the page in a SubIFD below it.
    const TiffDirectory tags(file, parent.offset);
    std::vector<Subfile> children;
    for (const std::uint64_t offset : tags.integers(TIFFTAG_SUBIFD, kMostChildren)) {
      follow_chain(file, offset, seen, children);
    }
    if (tags.is_cut(TIFFTAG_SUBIFD)) children.emplace_back();
    for (const Subfile& child : children) {
      // Below a page, smaller images are its pyramid, whether or not they say so.
      const bool is_level = parent.is_page() && child.pixels < parent.pixels;
      if (child.is_page() && !is_level) pages.push_back(child.offset);
    }
  }
  if (!pages.empty()) return pages;
  // Copies that were made from larger scans may all be marked as reduced.
  for (const Subfile& parent : parents) {
    if (!parent.is_mask || pages.empty()) pages.push_back(parent.offset);
  }
  pages.resize(std::max<std::size_t>(pages.size(), 1));
  return pages;
}

}  // namespace recto::codecs
