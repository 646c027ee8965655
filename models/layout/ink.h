#pragma once

#include "recto/io/image.h"

namespace recto {

// How much darker than the paper around it each pixel of a grey scan is, from 0 to 255. Uneven
// light, stains and the scanner's border come out as 0. A negative is read as its positive.
Image find_page_ink(Image grey);

// The part of an ink map that holds the writing, with a small margin. It is at least half as wide
// and half as tall as the map, so that a few words are not blown up into a page.
Box find_written_area(const Image& ink);

}  // namespace recto
