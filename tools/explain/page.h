#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "recto/explain/explain.h"

// What both pages are made of. web/page.js reads these values.
namespace recto::explain {

using Json = nlohmann::json;

// Four decimals are more than a page shows, and a quarter of the text.
double rounded(float value);

Json picture_json(const Image& image);
Json channels_json(const Array& map, const std::vector<int>& channels);
// The liveliest channels of each map, or of some if there are many.
Json maps_json(const std::vector<Array>& maps);

// `task` names the page's HTML under web/; `scripts` are there too, and run in this order.
std::string assemble_page(const std::string& task, const std::vector<std::string>& scripts,
                          const Subject& subject, Json data);

}  // namespace recto::explain
