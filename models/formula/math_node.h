#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "recto/models/formula/symbols.h"

namespace recto {

enum class MathFont {
  kNormal,
  kUpright,
  kItalic,
  kBold,
  kBoldItalic,
  kScript,
  kFraktur,
  kDoubleStruck,
  kSans,
  kMonospace,
};

// An element of Presentation MathML: a leaf with text, or a parent.
struct MathNode {
  std::string_view tag = "mrow";
  std::string text{};        // in plain letters, whatever the font
  std::string attributes{};  // as XML has them, each after a space. Never from the formula's text.
  std::vector<MathNode> children{};
  MathFont font = MathFont::kNormal;
  Symbol::Kind kind = Symbol::Kind::kUnknown;
  bool is_function = false;
  bool stacks_scripts = false;
  int token = -1;  // the model's token that it comes from, if it does

  template <class... Nodes>
  static MathNode of(std::string_view tag, Nodes... nodes) {
    MathNode parent{tag};
    (parent.children.push_back(std::move(nodes)), ...);
    return parent;
  }

  MathNode with(std::string_view more_attributes) && {
    attributes += more_attributes;
    return std::move(*this);
  }

  bool is_empty() const { return tag == "mrow" && children.empty(); }
};

// Attributes of a mark.
inline constexpr std::string_view kFixed = R"( stretchy="false")";
inline constexpr std::string_view kStretchy = R"( stretchy="true")";

MathNode math_leaf(std::string_view tag, std::string_view text, MathFont font = MathFont::kNormal);
// A character or a command without arguments. An unknown command is an <merror>.
MathNode math_symbol(std::string_view lexeme, MathFont font);
MathNode as_function(MathNode name, bool has_limits);
// `command` is \frac, \binom, \atop or one of their like.
MathNode math_fraction(std::string_view command, MathNode above, MathNode below);
MathNode marked(MathNode base, std::string_view mark, std::string_view attributes = kFixed,
                bool is_below = false);
MathNode ruled(MathNode base, bool is_below);
MathNode with_scripts(MathNode base, std::optional<MathNode> below, std::optional<MathNode> above);

// Adds `item`, with the spacing that TeX gives it and MathML would not. `next` is the lexeme after.
void append_to_row(std::vector<MathNode>& row, MathNode item, std::string_view next);
// A row of one item is that item, so that it keeps its kind.
MathNode math_row(std::vector<MathNode> items);

// A delimiter that grows. "." is none.
MathNode fence(std::string_view delimiter);
MathNode fenced(std::string_view opener, MathNode inside, std::string_view closer);

// `width` is in eighteenths of an em.
MathNode math_space(int width);

}  // namespace recto
