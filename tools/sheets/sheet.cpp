#include "recto/sheets/sheet.h"

#include <nlohmann/json.hpp>

#include "recto/io/encode.h"
#include "recto/io/light_ink.h"
#include "recto/io/resample.h"

namespace recto {
namespace {

constexpr std::string_view kScript =
#include "sheet.js.inc"
    ;
constexpr int kJpegQuality = 75;

}  // namespace

std::string sheet_picture(const Image& scan) {
  Image rgb = has_light_ink(scan) ? to_rgb(alpha_as_ink(scan)) : to_rgb(scan);
  return encode_jpeg(reduce_to_side(std::move(rgb), kSheetPictureSide), kJpegQuality);
}

std::string fill_sheet(std::string_view html, const nlohmann::json& data) {
  std::string page(html);
  const auto fill = [&](std::string_view mark, std::string_view text) {
    page.replace(page.find(mark), mark.size(), text);
  };
  fill("%SHARED%", kScript);
  // Last, so that the user's text is never searched for a mark.
  fill("%DATA%",
       safe_in_script(data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)));
  return page;
}

}  // namespace recto
