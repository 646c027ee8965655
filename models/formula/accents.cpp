#include "recto/models/formula/accents.h"

#include <algorithm>
#include <array>

namespace recto {
namespace {

// One byte for the letter, and two for the accented one.
constexpr std::size_t kPairSize = 3;

constexpr auto kAccents = std::to_array<Accent>({
    {R"(\ddot)", R"(\")", "¨", "aäeëiïoöuüyÿAÄEËIÏOÖUÜYŸ"},
    {R"(\acute)", R"(\')", "´", "aáeéiíoóuúyýcćnńsśzźAÁEÉIÍOÓUÚYÝCĆNŃSŚZŹ"},
    {R"(\grave)", R"(\`)", "`", "aàeèiìoòuùAÀEÈIÌOÒUÙ"},
    {R"(\hat)", R"(\^)", "ˆ", "aâeêiîoôuûAÂEÊIÎOÔUÛ"},
    {R"(\tilde)", R"(\~)", "˜", "aãnñoõAÃNÑOÕ"},
    {R"(\check)", R"(\v)", "ˇ", "cčeěnňrřsšzžCČEĚNŇRŘSŠZŽ"},
    {R"(\mathring)", R"(\r)", "˚", "aåuůAÅUŮ"},
    {R"(\breve)", R"(\u)", "˘", "aăgğAĂGĞ"},
    {R"(\bar)", R"(\=)", "¯", "aāeēiīoōuūAĀEĒIĪOŌUŪ"},
    {R"(\dot)", R"(\.)", "˙", "eėzżEĖZŻ"},
    {"", R"(\H)", "˝", "oőuűOŐUŰ"},
    {"", R"(\c)", "¸", "cçsşCÇSŞ"},
});

}  // namespace

std::string_view Accent::on(std::string_view letter) const {
  const std::size_t at = letters.find(letter);
  const bool found = letter.size() == 1 && at != std::string_view::npos && at % kPairSize == 0;
  return found ? letters.substr(at + 1, kPairSize - 1) : "";
}

const Accent* find_accent(std::string_view command) {
  const auto* found = std::ranges::find_if(kAccents, [&](const Accent& accent) {
    return command == accent.math_command || command == accent.text_command;
  });
  return found == kAccents.end() || command.empty() ? nullptr : found;
}

std::optional<AccentedLetter> split_accent(std::string_view character) {
  if (character.size() != kPairSize - 1) return std::nullopt;
  for (const Accent& accent : kAccents) {
    const std::size_t at = accent.letters.find(character);
    if (at != std::string_view::npos && at % kPairSize == 1) {
      return AccentedLetter{accent.letters.substr(at - 1, 1), &accent};
    }
  }
  return std::nullopt;
}

}  // namespace recto
