#pragma once

#include <set>
#include <string>
#include <vector>

#include "recto/io/file.h"
#include "recto/io/image.h"

namespace recto::codecs {

// Poppler's programs on one PDF. What is wrong with them, and not with the PDF, is a MachineError.
class Poppler {
 public:
  struct Size {  // in the page's own units
    double width = 0;
    double height = 0;
  };

  explicit Poppler(const File& pdf);

  const std::vector<Size>& page_sizes() const { return sizes_; }
  // `count` pages from index `first`, by one process, at so many dots to 72 units. Throws if
  // Poppler reports damage in any of them.
  std::vector<Image> draw(int first, int count, double resolution, bool grey) const;

 private:
  const File& pdf_;
  std::vector<Size> sizes_;
  // What it says whenever it opens this file, which has no bearing on any one page.
  std::set<std::string> opening_messages_;
};

}  // namespace recto::codecs
