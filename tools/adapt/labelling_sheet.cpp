#include "recto/adapt/labelling_sheet.h"

#include <cmath>
#include <string_view>

#include <nlohmann/json.hpp>

#include "recto/io/encode.h"

namespace recto {
namespace {

constexpr std::string_view kTemplate =
#include "labelling_sheet.html.inc"
    ;

}  // namespace

std::string labelling_sheet(std::span<const SheetPage> pages,
                            const std::vector<std::string>& labels) {
  nlohmann::json data{{"labels", labels}};
  for (const SheetPage& page : pages) {
    data["pages"].push_back({{"name", encode_base64(page.name)},
                             {"guess", page.guess},
                             {"percent", std::lround(100 * page.confidence)},
                             {"jpeg", encode_base64(page.jpeg)}});
  }
  return fill_sheet(kTemplate, data);
}

}  // namespace recto
