#include "recto/models/formula/compare.h"

#include <algorithm>
#include <array>
#include <span>

#include "recto/io/utf8.h"
#include "recto/models/formula/accents.h"
#include "recto/models/formula/notation.h"
#include "recto/models/formula/parser.h"

namespace recto {
namespace {

using Symbols = std::vector<std::string>;

// Characters that print alike, or all but alike, and what they count as.
constexpr auto kAlike = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"− –", "-"},      {"∗", "*"},
    {"∣", "|"},        {"∥ ‖", "||"},
    {"… ⋯", "..."},    {"·", "⋅"},
    {"\u0302", "ˆ"},   {"≔", ":="},
    {"∶", ":"},        {"⩽", "≤"},
    {"⩾", "≥"},        {"⟶", "→"},
    {"⟵", "←"},        {"⟹", "⇒"},
    {"⟸", "⇐"},        {"⟺", "⇔"},
    {"⟷", "↔"},        {"⟼", "↦"},
    {"¯", "‾"},        {"∖", "\\"},
    {"’ '", "′"},      {"‘", "`"},
    {"\u00b5", "μ"},   {"\u2126", "Ω"},
    {"\u212b", "Å"},   {"\u2061 \u2009 \u00a0", ""},
    {"≠", "=\u0338"},  {"∉", "∈\u0338"},
    {"∄", "∃\u0338"},  {"∤", "|\u0338"},
    {"∦", "||\u0338"}, {"≮", "<\u0338"},
    {"≯", ">\u0338"},  {"≰", "≤\u0338"},
    {"≱", "≥\u0338"},  {"≁", "∼\u0338"},
    {"≇", "≅\u0338"},  {"⊈", "⊆\u0338"},
    {"⊉", "⊇\u0338"},  {"⊬", "⊢\u0338"},
    {"↛", "→\u0338"},  {"⇏", "⇒\u0338"},
});

// The fonts that change what a letter means.
std::string font_name(MathFont font) {
  if (font == MathFont::kBold || font == MathFont::kBoldItalic) return "bold ";
  if (font == MathFont::kDoubleStruck) return "double-struck ";
  if (font == MathFont::kScript) return "script ";
  return font == MathFont::kFraktur ? "fraktur " : "";
}

// Latin or Greek.
bool is_alphabetic(std::string_view character) {
  return is_letter(character) || (character >= "Α" && character <= "ϵ") ||
         is_among(character, "ı ȷ ℓ ℏ ß");
}

void add_text(std::string_view text, MathFont font, Symbols& symbols) {
  while (!text.empty()) {
    const std::string_view character =
        text.substr(0, std::max<std::size_t>(character_size(text), 1));
    text.remove_prefix(character.size());
    const auto* alike = std::ranges::find_if(
        kAlike, [&](const auto& entry) { return is_among(character, entry.first); });
    if (alike != kAlike.end()) {
      add_text(alike->second, font, symbols);
    } else if (const auto accented = split_accent(character)) {
      add_text(accented->letter, font, symbols);
      symbols.emplace_back("above");
      add_text(accented->accent->mark, font, symbols);
      symbols.emplace_back("end");
    } else if (character != " ") {
      symbols.push_back((is_alphabetic(character) ? font_name(font) : "") + std::string(character));
    }
  }
}

void add(const MathNode& node, Symbols& symbols);

Symbols symbols_of(std::span<const MathNode> nodes) {
  Symbols symbols;
  for (const MathNode& node : nodes) add(node, symbols);
  return symbols;
}

void add_part(std::string_view name, const MathNode& part, Symbols& symbols) {
  const Symbols inside = symbols_of({&part, 1});
  if (inside.empty()) return;
  symbols.emplace_back(name);
  symbols.insert(symbols.end(), inside.begin(), inside.end());
  symbols.emplace_back("end");
}

// Columns mean something in a matrix. Elsewhere they only align.
void add_table(const MathNode& table, Symbols& symbols) {
  const bool is_matrix = !symbols.empty() && is_among(symbols.back(), "( [ |");
  const std::size_t start = symbols.size();
  for (const MathNode& row : table.children) {
    Symbols line;
    for (const MathNode& cell : row.children) {
      if (is_matrix && &cell != row.children.data()) line.emplace_back("cell");
      const Symbols inside = symbols_of(cell.children);
      line.insert(line.end(), inside.begin(), inside.end());
    }
    if (!line.empty() && symbols.size() > start) symbols.emplace_back("row");
    symbols.insert(symbols.end(), line.begin(), line.end());
  }
}

void add(const MathNode& node, Symbols& symbols) {
  const std::vector<MathNode>& parts = node.children;
  if (is_among(node.tag, "msub munder msup mover msubsup munderover")) {
    add(parts[0], symbols);
    if (!is_among(node.tag, "msup mover")) add_part("below", parts[1], symbols);
    if (!is_among(node.tag, "msub munder")) add_part("above", parts.back(), symbols);
  } else if (node.tag == "mfrac") {
    const bool has_rule = node.attributes.find("linethickness") == std::string::npos;
    add_part(has_rule ? "fraction" : "stack", parts[0], symbols);
    add_part("over", parts[1], symbols);
  } else if (node.tag == "msqrt" || node.tag == "mroot") {
    if (parts.size() > 1) add_part("degree", parts[1], symbols);
    add_part("root", parts[0], symbols);
  } else if (node.tag == "menclose") {
    add_part("enclosed", parts[0], symbols);
  } else if (node.tag == "mtable") {
    add_table(node, symbols);
  } else if (node.tag == "merror") {
    symbols.push_back(parts[0].text);
  } else if (node.tag != "mphantom") {
    add_text(node.text, node.font, symbols);
    for (const MathNode& part : parts) add(part, symbols);
  }
}

}  // namespace

std::vector<std::string> formula_symbols(std::string_view latex) {
  Symbols symbols;
  add(parse_latex(Lexer(latex)), symbols);
  return symbols;
}

}  // namespace recto
