#pragma once

#include <span>
#include <string>
#include <vector>

#include "recto/sheets/sheet.h"

namespace recto {

struct SheetPage {
  std::string name;  // as the saved table is to have it: any bytes
  std::string guess;
  float confidence = 0;
  std::string jpeg;  // from sheet_picture()
};

// One self-contained HTML page, on which a person labels `pages` with the keyboard and saves a
// table for `recto fit`. There must be at least one page.
std::string labelling_sheet(std::span<const SheetPage> pages,
                            const std::vector<std::string>& labels);

}  // namespace recto
