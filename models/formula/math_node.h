#pragma once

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

// A delimiter that grows. "." is none.
MathNode fence(std::string_view delimiter);
MathNode fenced(std::string_view opener, MathNode inside, std::string_view closer);

// `width` is in eighteenths of an em.
MathNode math_space(int width);

// What lies between & and \\, row by row.
struct MathRow {
  std::vector<MathNode> cells;
  bool is_ruled = false;  // above
};

// The rows as `environment` sets them. `columns` is the list of an array, such as "l|c".
MathNode math_table(std::vector<MathRow> rows, std::string_view environment,
                    std::string_view columns = "");

}  // namespace recto
