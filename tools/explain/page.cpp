#include "recto/explain/page.h"

#include <cmath>
#include <stdexcept>

#include "recto/explain/embedded.h"
#include "recto/explain/pictures.h"
#include "recto/io/encode.h"
#include "recto/models/formula/mathml.h"
#include "recto/sheets/sheet.h"

namespace recto::explain {
namespace {

constexpr std::size_t kMostBytes = 15'000'000;
constexpr int kMostMaps = 8;
constexpr int kChannelsShown = 8;
constexpr int kPixelsOfChannel = 20'000;

std::string web_file(const std::string& name) {
  return std::string(embedded_files().at("tools/explain/web/" + name));
}

void fill(std::string& page, std::string_view mark, const std::string& text) {
  page.replace(page.find(mark), mark.size(), text);
}

// The pages' own equations are written in LaTeX.
std::string with_equations_typeset(std::string body) {
  constexpr std::string_view kStart = R"(<div class="equation">)";
  for (auto at = body.find(kStart); at != std::string::npos; at = body.find(kStart, at)) {
    at += kStart.size();
    const std::size_t size = body.find("</div>", at) - at;
    body.replace(at, size, mathml(std::string_view(body).substr(at, size)));
  }
  return body;
}

}  // namespace

double rounded(float value) {
  return std::round(1e4 * value) / 1e4;
}

Json picture_json(const Image& image) {
  return {{"width", image.width},
          {"height", image.height},
          {"pixels", encode_base64(std::string(image.pixels.begin(), image.pixels.end()))}};
}

Json channels_json(const Array& map, const std::vector<int>& channels) {
  Json shown{{"shape", map.shape}, {"channels", channels}};
  for (const int channel : channels) {
    shown["pictures"].push_back(picture_json(channel_picture(map, channel, kPixelsOfChannel)));
  }
  return shown;
}

Json maps_json(const std::vector<Array>& maps) {
  const int count = static_cast<int>(maps.size());
  const int wanted = std::min(count, kMostMaps);
  Json shown = Json::array();
  for (int i = 1; i <= wanted; ++i) {
    const int number = i * count / wanted;
    const Array& map = maps[number - 1];
    shown.push_back(channels_json(map, liveliest_channels(map, kChannelsShown)));
    shown.back()["number"] = number;
  }
  return shown;
}

std::string assemble_page(const std::string& task, const std::vector<std::string>& scripts,
                          const Subject& subject, Json data) {
  const std::string body = with_equations_typeset(web_file(task + ".html"));
  data["name"] = encode_base64(subject.name);
  data["original"] = encode_base64(sheet_picture(subject.image));
  data["checksum"] = subject.file.checksum();
  data["architecture"] = subject.file.header().at("architecture");
  data["preparation"] = subject.file.header().at("preparation");
  for (const auto& [path, text] : embedded_files()) {
    if (body.find(path) != std::string::npos) data["sources"][std::string(path)] = text;
  }
  std::string script = web_file("page.js");
  for (const std::string& name : scripts) script += web_file(name);

  // From the last mark to the first, so that nothing that is filled in is searched.
  std::string page = web_file("page.html");
  fill(page, "%SCRIPT%", script);
  fill(page, "%DATA%", safe_in_script(data.dump()));
  fill(page, "%BODY%", body);
  fill(page, "%STYLE%", web_file("page.css"));
  if (page.size() > kMostBytes) {
    throw std::runtime_error("the page would be over 15 MB: try a smaller image");
  }
  return page;
}

}  // namespace recto::explain
