#pragma once

#include <span>
#include <string>
#include <vector>

#include "recto/io/image.h"

namespace recto {

// A page's picture is no larger than this on a sheet.
inline constexpr int kSheetPictureSide = 1200;

struct SheetPage {
  std::string name;  // as the saved table is to have it: any bytes
  std::string guess;
  float confidence = 0;
  std::string jpeg;
};

// A scan as a SheetPage's `jpeg`.
std::string sheet_picture(const Image& scan);

// One self-contained HTML page, on which a person labels `pages` with the keyboard and saves a
// table for `recto fit`. There must be at least one page.
std::string labelling_sheet(std::span<const SheetPage> pages,
                            const std::vector<std::string>& labels);

}  // namespace recto
