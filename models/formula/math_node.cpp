#include "recto/models/formula/math_node.h"
#include "recto/io/utf8.h"

#include <algorithm>
#include <array>

#include "recto/models/formula/notation.h"

namespace recto {
namespace {

using Kind = Symbol::Kind;

constexpr int kThinSpace = 3;
constexpr std::string_view kApplied = "\u2061";  // invisible, between a function and its argument

bool is_one_character(const MathNode& node) {
  if (node.children.size() == 1) return is_one_character(node.children[0]);
  return !node.text.empty() && character_size(node.text) == node.text.size();
}

bool ends_operand(const MathNode& node) {
  return node.tag != "mspace" && node.text != kApplied && ends_operand(node.kind);
}

}  // namespace

MathNode math_leaf(std::string_view tag, std::string_view text, MathFont font) {
  return {.tag = tag, .text = std::string(text), .font = font};
}

MathNode math_symbol(std::string_view lexeme, MathFont font) {
  const auto [kind, text] = symbol_of(lexeme);
  MathNode node = math_leaf("mo", text, font);
  node.kind = kind;
  node.stacks_scripts = kind == Kind::kLargeOperator;
  if (kind == Kind::kUnknown && lexeme.starts_with('\\')) {
    return MathNode::of("merror", math_leaf("mtext", lexeme));
  }
  if (is_operand(kind)) node.tag = kind == Kind::kDigit ? "mn" : "mi";
  if (kind == Kind::kUpright && font == MathFont::kNormal) node.font = MathFont::kUpright;
  if (kind == Kind::kUpright && font == MathFont::kBoldItalic) node.font = MathFont::kBold;
  if (kind == Kind::kOpening || kind == Kind::kClosing) node.attributes = kFixed;
  if (kind == Kind::kBar || text == ".")
    node.attributes = R"( stretchy="false" lspace="0" rspace="0")";
  // An arrow would grow to the height or the width of its neighbours.
  if (kind == Kind::kRelation && text >= "←" && text <= "⇿") node.attributes = kFixed;
  return node;
}

MathNode as_function(MathNode name, bool has_limits) {
  name.is_function = true;
  name.stacks_scripts = has_limits;
  return name;
}

MathNode math_fraction(std::string_view command, MathNode above, MathNode below) {
  MathNode node = MathNode::of("mfrac", std::move(above), std::move(below));
  if (command.ends_with("binom") || is_among(command, R"(\choose \atop)")) {
    node.attributes = R"( linethickness="0")";
    if (command != R"(\atop)") node = fenced("(", std::move(node), ")");
  }
  if (!is_among(command, R"(\dfrac \cfrac \dbinom \tfrac \tbinom)")) return node;
  return MathNode::of("mstyle", std::move(node))
      .with(command[1] == 't' ? R"( displaystyle="false")" : R"( displaystyle="true")");
}

MathNode marked(MathNode base, std::string_view mark, std::string_view attributes, bool is_below) {
  // Browsers misplace a wide hat that has nothing to stretch over.
  if (mark == "\u0302" && is_one_character(base)) mark = "ˆ";
  MathNode sign = math_leaf("mo", mark).with(attributes);
  return MathNode::of(is_below ? "munder" : "mover", std::move(base), std::move(sign))
      .with(is_below ? R"( accentunder="true")" : R"( accent="true")");
}

// Browsers stretch no line, so they get a border in its place.
MathNode ruled(MathNode base, bool is_below) {
  return marked(std::move(base), "‾", R"( stretchy="true" style="visibility:hidden;font-size:0")",
                is_below)
      .with(is_below ? R"( style="border-bottom:.05em solid")"
                     : R"( style="border-top:.05em solid")");
}

MathNode with_scripts(MathNode base, std::optional<MathNode> below, std::optional<MathNode> above) {
  if (!below && !above) return base;
  constexpr std::array kTags{"msub", "msup", "msubsup", "munder", "mover", "munderover"};
  MathNode node{.tag = kTags[(base.stacks_scripts ? 3 : 0) + (!above  ? 0
                                                              : below ? 2
                                                                      : 1)],
                .kind = base.kind,
                .is_function = base.is_function};
  node.children.push_back(std::move(base));
  if (below) node.children.push_back(std::move(*below));
  if (above) node.children.push_back(std::move(*above));
  return node;
}

void append_to_row(std::vector<MathNode>& row, MathNode item, std::string_view next) {
  const bool follows_operand = !row.empty() && ends_operand(row.back());
  if (item.tag == "mo" && !row.empty() && !follows_operand && row.back().tag != "mspace" &&
      is_among(item.text, "+ − ± ∓")) {
    item.attributes += R"( form="prefix")";
  }
  const bool is_function = item.is_function;
  if (is_function && follows_operand) row.push_back(math_space(kThinSpace));
  row.push_back(std::move(item));
  if (!is_function) return;
  const bool is_close = !is_operand(symbol_of(next).kind);
  row.push_back(math_leaf("mo", kApplied).with(is_close ? "" : R"( rspace="0.17em")"));
}

MathNode math_row(std::vector<MathNode> items) {
  if (items.size() == 1) return std::move(items.front());
  return {.children = std::move(items)};
}

MathNode fence(std::string_view delimiter) {
  if (delimiter == "." || delimiter.empty()) return {};
  if (delimiter == "<" || delimiter == ">") delimiter = delimiter == "<" ? "⟨" : "⟩";
  const Symbol symbol = symbol_of(delimiter);
  // Browsers know a bracket for what it is, but would take a bar for a relation.
  const bool is_bracket = symbol.kind == Kind::kOpening || symbol.kind == Kind::kClosing;
  return {.tag = "mo",
          .text = std::string(symbol.text),
          .attributes = is_bracket ? R"( fence="true" stretchy="true")"
                                   : R"( stretchy="true" symmetric="true" lspace="0" rspace="0")",
          .kind = symbol.kind};
}

MathNode fenced(std::string_view opener, MathNode inside, std::string_view closer) {
  MathNode row = MathNode::of("mrow", fence(opener), std::move(inside), fence(closer));
  std::erase_if(row.children, [](const MathNode& child) { return child.is_empty(); });
  return row;
}

MathNode math_space(int width) {
  const int hundredths = (std::max(width, 0) * 100 + 9) / 18;
  const std::string fraction = std::to_string(100 + hundredths % 100).substr(1);
  return MathNode{"mspace"}.with(" width=\"" + std::to_string(hundredths / 100) + "." + fraction +
                                 "em\"");
}

}  // namespace recto
