#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "recto/io/image.h"

// What the sheets have in common: HTML pages on which a person labels images and saves a table.
namespace recto {

// A picture is no larger than this on a sheet.
inline constexpr int kSheetPictureSide = 1200;

// An image as the JPEG file that a sheet shows.
std::string sheet_picture(const Image& scan);

// `html` with sheet.js in place of %SHARED%, and `data` in place of %DATA%.
std::string fill_sheet(std::string_view html, const nlohmann::json& data);

}  // namespace recto
