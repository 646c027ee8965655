#include "recto/models/layout/labelling_sheet.h"

#include <cmath>
#include <string_view>

#include <nlohmann/json.hpp>

#include "recto/io/encode.h"
#include "recto/io/light_ink.h"
#include "recto/io/resample.h"

namespace recto {
namespace {

constexpr std::string_view kTemplate =
#include "labelling_sheet.inc"
    ;
constexpr std::string_view kDataMark = "%DATA%";
constexpr int kJpegQuality = 75;

}  // namespace

std::string sheet_picture(const Image& scan) {
  Image rgb = has_light_ink(scan) ? to_rgb(alpha_as_ink(scan)) : to_rgb(scan);
  return encode_jpeg(reduce_to_side(std::move(rgb), kSheetPictureSide), kJpegQuality);
}

std::string labelling_sheet(std::span<const SheetPage> pages,
                            const std::vector<std::string>& labels) {
  nlohmann::json data{{"labels", labels}};
  for (const SheetPage& page : pages) {
    data["pages"].push_back({{"name", encode_base64(page.name)},
                             {"guess", page.guess},
                             {"percent", std::lround(100 * page.confidence)},
                             {"jpeg", encode_base64(page.jpeg)}});
  }
  return std::string(kTemplate).replace(kTemplate.find(kDataMark), kDataMark.size(),
                                        safe_in_script(data.dump()));
}

}  // namespace recto
