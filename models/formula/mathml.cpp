#include "recto/models/formula/mathml.h"

#include <algorithm>
#include <array>

#include "recto/io/utf8.h"
#include "recto/models/formula/notation.h"
#include "recto/models/formula/parser.h"

namespace recto {
namespace {

// Browsers ignore `mathvariant`, so a font is Unicode's alphabet for it. These are where each has
// its A, its 0 and its Alpha, and the pairs of a letter and the older character that stands for it.
struct Alphabet {
  MathFont font;
  char32_t letters = 0;
  char32_t digits = 0;
  char32_t greek = 0;
  std::u32string_view elsewhere{};
};

constexpr auto kAlphabets = std::to_array<Alphabet>({
    {MathFont::kItalic, 0x1d434, 0, 0x1d6e2, U"hℎ"},
    {MathFont::kBold, 0x1d400, 0x1d7ce, 0x1d6a8},
    {MathFont::kBoldItalic, 0x1d468, 0x1d7ce, 0x1d71c},
    {MathFont::kScript, 0x1d49c, 0, 0, U"BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ"},
    {MathFont::kFraktur, 0x1d504, 0, 0, U"CℭHℌIℑRℜZℨ"},
    {MathFont::kDoubleStruck, 0x1d538, 0x1d7d8, 0, U"CℂHℍNℕPℙQℚRℝZℤ"},
    {MathFont::kSans, 0x1d5a0, 0x1d7e2},
    {MathFont::kMonospace, 0x1d670, 0x1d7f6},
});
constexpr std::u32string_view kGreek =
    U"ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡϴΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑϰϕϱϖ";
constexpr char32_t kReplacement = 0xfffd;

char32_t in_font(char32_t c, MathFont font) {
  const auto* alphabet = std::ranges::find(kAlphabets, font, &Alphabet::font);
  if (alphabet == kAlphabets.end()) return c;
  if (c >= '0' && c <= '9' && alphabet->digits != 0) return alphabet->digits + (c - '0');
  if (c < 0x80 && is_letter(static_cast<char>(c))) {
    const std::size_t at = alphabet->elsewhere.find(c);
    if (at != std::u32string_view::npos) return alphabet->elsewhere[at + 1];
    return alphabet->letters + (c < 'a' ? c - 'A' : c - 'a' + 26);
  }
  const std::size_t at = kGreek.find(c);
  return at == std::u32string_view::npos || alphabet->greek == 0 ? c : alphabet->greek + at;
}

// What XML cannot hold becomes the replacement character.
std::u32string decode(std::string_view text) {
  std::u32string decoded;
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    char32_t c = static_cast<unsigned char>(text[0]) & (size > 1 ? 0x7f >> size : 0x7f);
    for (std::size_t i = 1; i < size; ++i) c = c << 6 | (text[i] & 0x3f);
    const bool is_allowed = size > 0 && c >= ' ' && c != 0x7f && c != 0xfffe && c != 0xffff;
    decoded += is_allowed ? c : kReplacement;
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return decoded;
}

// In ASCII, which no clipboard or code page can garble.
void write_character(char32_t c, std::string& xml) {
  if (c == '<' || c == '>' || c == '&') {
    xml += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
  } else if (c < 0x80) {
    xml += static_cast<char>(c);
  } else {
    std::string digits;
    for (; c > 0; c /= 16) digits.insert(0, 1, "0123456789ABCDEF"[c % 16]);
    xml += "&#x" + digits + ";";
  }
}

void write(const MathNode& node, std::string& xml) {
  std::u32string text = decode(node.text);
  // MathML drops plain spaces at the ends.
  if (text.starts_with(' ')) text.front() = 0xa0;
  if (text.ends_with(' ')) text.back() = 0xa0;

  xml.append("<").append(node.tag).append(node.attributes);
  if (node.tag == "mi" && node.font == MathFont::kUpright && text.size() == 1) {
    xml += R"( mathvariant="normal")";
  }
  if (node.token >= 0) xml += " data-token=\"" + std::to_string(node.token) + "\"";
  xml += '>';
  for (const char32_t c : text) write_character(in_font(c, node.font), xml);
  for (const MathNode& child : node.children) write(child, xml);
  xml.append("</").append(node.tag).append(">");
}

std::string document(Lexer lexer) {
  std::string xml;
  write(MathNode::of("math", parse_latex(std::move(lexer)))
            .with(R"( xmlns="http://www.w3.org/1998/Math/MathML" display="block")"),
        xml);
  return xml;
}

}  // namespace

std::string mathml(std::string_view latex) {
  return document(Lexer(latex));
}

std::string mathml_by_token(std::span<const std::string> tokens) {
  return document(Lexer(tokens));
}

}  // namespace recto
