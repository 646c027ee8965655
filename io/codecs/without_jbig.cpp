// Linked into a static program ahead of libtiff's own JBIG codec, which would bring in JBIG-KIT
// and so put the whole program under the GPL. No build reads JBIG: that codec cannot give rows.

#include <tiffio.h>

extern "C" int TIFFInitJBIG(TIFF* tiff, int /*scheme*/) {
  TIFFErrorExtR(tiff, "JBIG", "JBIG compression is not read");
  return 0;
}
