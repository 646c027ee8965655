#pragma once

#include <vector>

#include "recto/io/codecs/embedded.h"
#include "recto/io/file.h"

namespace recto::codecs {

// What Poppler's programs do not tell of a page.
struct PdfPage {
  double unit = 1;                 // the UserUnit, in points
  bool has_lost_contents = false;  // which Poppler draws as a blank page
  // Its contents, images and forms: those that no other page lists, and that this one therefore
  // draws.
  std::vector<EmbeddedStream> streams;
};

// Empty if the pages can be found only by repairing or decrypting the file. Throws if it is cut
// short: Poppler would repair that too, and draw what is left.
std::vector<PdfPage> find_pdf_pages(const File& file);

}  // namespace recto::codecs
