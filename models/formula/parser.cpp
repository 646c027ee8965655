#include "recto/models/formula/parser.h"

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>

#include "recto/models/formula/accents.h"
#include "recto/models/formula/math_table.h"
#include "recto/models/formula/notation.h"

namespace recto {
namespace {

using Kind = Symbol::Kind;

constexpr int kDeepest = 255;
constexpr std::string_view kEndsList = R"(} & \\ \cr \right \end)";
constexpr std::string_view kInfixes = R"(\over \atop \choose)";
constexpr std::string_view kIgnored =
    R"($ \[ \] \( \) \- \/ \nonumber \notag \hline \vline \relax \protect \allowbreak \nobreak )"
    R"(\strut \mathstrut \hfill \smallskip \limits \nolimits \tiny \scriptsize \footnotesize \small )"
    R"(\normalsize \large \Large \LARGE \huge \Huge)";
constexpr std::string_view kIgnoredWithArgument =
    R"(\tag \label \vspace \vphantom \color \textcolor \cline \noalign)";
constexpr std::string_view kTransparent =
    R"(\mathord \mathbin \mathrel \mathopen \mathclose \mathpunct \mathinner \smash \ensuremath )"
    R"(\mathclap \mathllap \mathrlap \lefteqn)";

// Each entry is some commands, and what they have in common.
template <class Value, std::size_t kSize>
std::optional<Value> look_up(const std::array<std::pair<std::string_view, Value>, kSize>& table,
                             std::string_view command) {
  for (const auto& [commands, value] : table) {
    if (is_among(command, commands)) return value;
  }
  return std::nullopt;
}

using FontEntry = std::pair<std::string_view, MathFont>;
constexpr auto kMathFonts = std::to_array<FontEntry>({
    {R"(\mathnormal)", MathFont::kNormal},
    {R"(\mathrm)", MathFont::kUpright},
    {R"(\mathit)", MathFont::kItalic},
    {R"(\mathbf \bold)", MathFont::kBold},
    {R"(\boldsymbol \bm \pmb)", MathFont::kBoldItalic},
    {R"(\mathcal \mathscr)", MathFont::kScript},
    {R"(\mathfrak \frak)", MathFont::kFraktur},
    {R"(\mathbb \Bbb \mathbbm \mathds)", MathFont::kDoubleStruck},
    {R"(\mathsf)", MathFont::kSans},
    {R"(\mathtt)", MathFont::kMonospace},
});
constexpr auto kTextFonts = std::to_array<FontEntry>({
    {R"(\text \textrm \textup \textnormal \textsc \mbox \hbox)", MathFont::kUpright},
    {R"(\textit \textsl \emph)", MathFont::kItalic},
    {R"(\textbf)", MathFont::kBold},
    {R"(\textsf)", MathFont::kSans},
    {R"(\texttt)", MathFont::kMonospace},
});
constexpr auto kFontSwitches = std::to_array<FontEntry>({
    {R"(\rm)", MathFont::kUpright},
    {R"(\it \sl \mit)", MathFont::kItalic},
    {R"(\bf)", MathFont::kBold},
    {R"(\boldmath)", MathFont::kBoldItalic},
    {R"(\cal)", MathFont::kScript},
    {R"(\sf)", MathFont::kSans},
    {R"(\tt)", MathFont::kMonospace},
});

using TextEntry = std::pair<std::string_view, std::string_view>;
constexpr auto kStyles = std::to_array<TextEntry>({
    {R"(\displaystyle)", R"( displaystyle="true" scriptlevel="0")"},
    {R"(\textstyle)", R"( displaystyle="false" scriptlevel="0")"},
    {R"(\scriptstyle)", R"( displaystyle="false" scriptlevel="1")"},
    {R"(\scriptscriptstyle)", R"( displaystyle="false" scriptlevel="2")"},
});
constexpr auto kSizes = std::to_array<TextEntry>({
    {R"(\big \bigl \bigr \bigm)", R"( minsize="1.2em" maxsize="1.2em")"},
    {R"(\Big \Bigl \Bigr \Bigm)", R"( minsize="1.8em" maxsize="1.8em")"},
    {R"(\bigg \biggl \biggr \biggm)", R"( minsize="2.4em" maxsize="2.4em")"},
    {R"(\Bigg \Biggl \Biggr \Biggm)", R"( minsize="3em" maxsize="3em")"},
    {R"(\middle)", ""},
});
constexpr auto kWideMarks = std::to_array<TextEntry>({
    {R"(\widehat)", "\u0302"},
    {R"(\widetilde)", "˜"},
    {R"(\overrightarrow \underrightarrow \xrightarrow)", "→"},
    {R"(\overleftarrow \underleftarrow \xleftarrow)", "←"},
    {R"(\overleftrightarrow \xleftrightarrow)", "↔"},
    {R"(\xRightarrow)", "⇒"},
    {R"(\xmapsto)", "↦"},
    {R"(\xrightleftharpoons)", "⇌"},
    {R"(\overbrace)", "⏞"},
    {R"(\underbrace)", "⏟"},
});
constexpr auto kLigatures = std::to_array<TextEntry>({
    {"--", "–"},
    {"–-", "—"},
    {"``", "“"},
    {"''", "”"},
});

class Parser {
 public:
  explicit Parser(Lexer lexer) : lexer_(std::move(lexer)) {}

  MathNode formula() {
    std::vector<MathNode> parts;
    parts.push_back(body(MathFont::kNormal));
    while (!lexer_.peek().empty()) {  // a closer that closes nothing
      if (lexer_.take() == R"(\end)") lexer_.take_name();
      parts.push_back(body(MathFont::kNormal));
    }
    return math_row(std::move(parts));
  }

 private:
  // Up to the end of a group. Rows and cells outside an environment make a table too.
  MathNode body(MathFont font) {
    std::vector<MathRow> found = rows(font);
    const bool has_cells = found[0].cells.size() > 1;
    if (found.size() == 1 && !has_cells) return std::move(found[0].cells[0]);
    return math_table(std::move(found), has_cells ? "aligned" : "gathered");
  }

  std::vector<MathRow> rows(MathFont font) {
    std::vector<MathRow> found;
    do {
      MathRow& row = found.emplace_back();
      // \\[2pt] only sets the distance.
      if (found.size() > 1 && lexer_.token() < 0 && lexer_.peek_in_text() == "[") option(font);
      while (lexer_.take(R"(\hline)")) row.is_ruled = true;
      do {
        row.cells.push_back(list(font));
      } while (lexer_.take("&"));
    } while (lexer_.take(R"(\\ \cr)"));
    return found;
  }

  bool ends_list(std::string_view until = "") const {
    const std::string_view next = lexer_.peek();
    return next.empty() || is_among(next, kEndsList) || is_among(next, until);
  }

  MathNode list(MathFont font, std::string_view until = "") {
    MathNode above = run(font, until);
    if (ends_list(until)) return above;
    const std::string_view infix = lexer_.take();
    std::vector<MathNode> below;
    do {
      below.push_back(run(font, until));
    } while (lexer_.take(kInfixes));
    return math_fraction(infix, std::move(above), math_row(std::move(below)));
  }

  // A list, or one side of its \over.
  MathNode run(MathFont& font, std::string_view until) {
    std::vector<MathNode> items;
    bool is_styled = false;
    while (!ends_list(until) && !is_among(lexer_.peek(), kInfixes)) {
      if (const auto switched = look_up(kFontSwitches, lexer_.peek())) {
        lexer_.take();
        font = *switched;
      } else if (const auto style = look_up(kStyles, lexer_.peek())) {
        lexer_.take();
        items.push_back(MathNode{"mstyle"}.with(*style));
        is_styled = true;
      } else if (!skip_what_prints_nothing()) {
        MathNode item = scripted(font);
        append_to_row(is_styled ? items.back().children : items, std::move(item), lexer_.peek());
      }
    }
    return math_row(std::move(items));
  }

  bool skip_what_prints_nothing() {
    if (lexer_.take(kIgnoredWithArgument)) {
      lexer_.take("*");
      lexer_.take_name();
      return true;
    }
    if (lexer_.take(R"(\kern \mkern \hskip \mskip)")) {
      while (lexer_.take("- + . 0 1 2 3 4 5 6 7 8 9")) continue;
      for (int i = 0; i < 2 && is_letter(lexer_.peek()); ++i) lexer_.take();
      return true;
    }
    return lexer_.take(kIgnored);
  }

  MathNode scripted(MathFont font) {
    const std::string_view first = lexer_.peek();
    MathNode base = is_among(first, R"(_ ^ \sb \sp ')") ? MathNode{} : atom(font);
    // A model's tokens stay apart, so that each can be marked.
    if (base.token < 0 && base.text == first) extend(base);
    std::optional<MathNode> below;
    std::optional<MathNode> above;
    for (;;) {
      const int token = lexer_.token();
      if (is_among(lexer_.peek(), R"(\limits \nolimits)")) {
        base.stacks_scripts = lexer_.take() == R"(\limits)";
        if (base.tag == "mo" && base.attributes.empty())
          base.attributes = R"( movablelimits="false")";
      } else if (!below && lexer_.take(R"(_ \sb)")) {
        below = from(token, atom(font));
      } else if (!above && lexer_.take(R"(^ \sp)")) {
        above = from(token, atom(font));
      } else if (!above && lexer_.peek() == "'") {
        above = from(token, primes(font));
      } else {
        return with_scripts(std::move(base), std::move(below), std::move(above));
      }
    }
  }

  // The digits of a number are one element, and so are the letters of an upright name.
  void extend(MathNode& node) {
    if (node.tag == "mn") {
      while (is_digit(lexer_.peek()) || (lexer_.peek() == "." && is_digit(lexer_.peek(1)))) {
        node.text += lexer_.take();
      }
    } else if (node.font == MathFont::kUpright && is_letter(node.text)) {
      while (is_letter(lexer_.peek())) node.text += lexer_.take();
    }
  }

  MathNode primes(MathFont font) {
    std::vector<MathNode> items;
    while (lexer_.take("'")) items.push_back(math_symbol(R"(\prime)", font));
    if (lexer_.take(R"(^ \sp)")) items.push_back(atom(font));
    return math_row(std::move(items));
  }

  static MathNode from(int token, MathNode node) {
    if (token < 0) return node;
    if (node.token >= 0) {
      MathNode row{.kind = node.kind,
                   .is_function = node.is_function,
                   .stacks_scripts = node.stacks_scripts};
      row.children.push_back(std::move(node));
      node = std::move(row);
    }
    node.token = token;
    return node;
  }

  void descend() {
    if (++depth_ > kDeepest) throw std::runtime_error("a formula is nested too deeply");
  }

  // One symbol, a group, or a command with its arguments.
  MathNode atom(MathFont font) {
    if (ends_list()) return {};
    descend();
    const int token = lexer_.token();
    const std::string_view lexeme = lexer_.take();
    MathNode node = lexeme == "{" ? group(font) : from(token, command(lexeme, font));
    --depth_;
    return node;
  }

  MathNode group(MathFont font) {
    MathNode inside = body(font);
    lexer_.take("}");
    inside.is_function = inside.stacks_scripts = false;
    return inside;
  }

  std::optional<MathNode> option(MathFont font) {
    if (!lexer_.take("[")) return std::nullopt;
    descend();
    MathNode inside = list(font, "]");
    lexer_.take("]");
    --depth_;
    return inside;
  }

  MathNode command(std::string_view name, MathFont font) {
    if (!name.starts_with('\\') && name != "~") return math_symbol(name, font);
    if (const auto width = space_width(name)) return math_space(*width);
    if (const auto inner = look_up(kMathFonts, name)) return atom(*inner);
    if (const auto inner = look_up(kTextFonts, name)) return text(*inner);
    if (const auto size = look_up(kSizes, name)) return fence(lexer_.take()).with(*size);
    if (const auto mark = look_up(kWideMarks, name)) return widely_marked(name, *mark, font);
    if (const Accent* accent = find_accent(name)) return marked(atom(font), accent->mark);
    if (is_among(name, kTransparent)) return atom(font);
    if (const std::string_view word = name.substr(1);
        is_among(word, kFunctions) || is_among(word, kFunctionsWithLimits)) {
      const bool is_two_words = is_among(word, "liminf limsup");
      return as_function(
          math_leaf("mi", is_two_words ? "lim\u2009" + std::string(word.substr(3)) : word),
          is_among(word, kFunctionsWithLimits));
    }
    if (is_among(name, R"(\frac \dfrac \tfrac \cfrac \binom \dbinom \tbinom)")) {
      MathNode above = atom(font);
      return math_fraction(name, std::move(above), atom(font));
    }
    return construct(name, font);
  }

  // The commands that each have a shape of their own.
  MathNode construct(std::string_view name, MathFont font) {
    if (name == R"(\left)") return left_and_right(font);
    if (name == R"(\begin)") return environment(font);
    if (name == R"(\not)") return negated(font);
    if (is_among(name, R"(\overline \underline)"))
      return ruled(atom(font), name == R"(\underline)");
    if (name == R"(\vec)")
      return marked(atom(font), "→", R"( stretchy="false" style="font-size:65%")");
    if (name == R"(\dddot)") return marked(atom(font), "...");
    if (name == R"(\mathop)") return as_function(atom(font), true);
    if (name == R"(\operatorname)") {
      const bool has_limits = lexer_.take("*");
      return as_function(atom(MathFont::kUpright), has_limits);
    }
    if (name == R"(\sqrt)") {
      std::optional<MathNode> degree = option(font);
      return degree ? MathNode::of("mroot", atom(font), std::move(*degree))
                    : MathNode::of("msqrt", atom(font));
    }
    if (is_among(name, R"(\stackrel \overset \underset)")) {
      MathNode script = atom(font);
      MathNode node = MathNode::of(name == R"(\underset)" ? "munder" : "mover", atom(font));
      node.kind = node.children[0].kind;
      node.children.push_back(std::move(script));
      return node;
    }
    if (name == R"(\substack)" && lexer_.take("{")) {
      MathNode table = math_table(rows(font), "substack");
      lexer_.take("}");
      return table;
    }
    if (name == R"(\pmod)") {
      return MathNode::of("mrow", math_space(12), math_symbol("(", font), math_leaf("mi", "mod"),
                          math_space(6), atom(font), math_symbol(")", font));
    }
    if (is_among(name, R"(\boxed \fbox)")) {
      return MathNode::of("menclose", name == R"(\fbox)" ? text(MathFont::kUpright) : atom(font))
          .with(R"( notation="box" style="border:.06em solid;padding:.2em")");
    }
    if (name == R"(\cancel)") {
      return MathNode::of("menclose", atom(font)).with(R"( notation="updiagonalstrike")");
    }
    if (is_among(name, R"(\phantom \hphantom)")) return MathNode::of("mphantom", atom(font));
    if (name == R"(\hspace)") {
      lexer_.take("*");
      lexer_.take_name();
      return math_space(18);
    }
    return math_symbol(name, font);
  }

  MathNode widely_marked(std::string_view name, std::string_view mark, MathFont font) {
    if (!name.starts_with(R"(\x)")) {
      MathNode node = marked(atom(font), mark, kStretchy, name.starts_with(R"(\under)"));
      node.stacks_scripts = name.ends_with("brace");
      return node;
    }
    MathNode arrow = math_leaf("mo", mark).with(kStretchy);
    arrow.kind = Kind::kRelation;
    arrow.stacks_scripts = true;
    std::optional<MathNode> below = option(font);
    return with_scripts(std::move(arrow), std::move(below), atom(font));
  }

  MathNode negated(MathFont font) {
    constexpr std::string_view kStroke = "\u0338";
    const bool has_symbol = lexer_.peek() == "{" || symbol_of(lexer_.peek()).kind != Kind::kUnknown;
    MathNode node = has_symbol ? atom(font) : MathNode{};
    if (node.text.empty()) return MathNode::of("mrow", math_leaf("mo", kStroke), std::move(node));
    node.text += kStroke;
    return node;
  }

  MathNode left_and_right(MathFont font) {
    const std::string_view opener = lexer_.take();
    MathNode inside = body(font);
    const int token = lexer_.token();
    const std::string_view closer = lexer_.take(R"(\right)") ? lexer_.take() : "";
    MathNode node = fenced(opener, std::move(inside), closer);
    if (!fence(closer).is_empty()) node.children.back().token = token;
    return node;
  }

  MathNode environment(MathFont font) {
    const std::string name = lexer_.take_name();
    const bool has_columns = lists_columns(name) || name == "subarray";
    if (has_columns) option(font);
    const bool has_count = name.starts_with("alignat") || name == "alignedat";
    const std::string argument = has_columns || has_count ? lexer_.take_name() : "";
    MathNode table = math_table(rows(font), name, has_columns ? argument : "");
    if (lexer_.take(R"(\end)")) lexer_.take_name();
    return table;
  }

  // The argument of \text and its like.
  MathNode text(MathFont font) {
    if (!lexer_.take("{")) return atom(font);
    descend();
    std::vector<MathNode> parts;
    for (int braces = 1; !lexer_.peek_in_text().empty();) {
      const std::string_view lexeme = lexer_.take_in_text();
      braces += static_cast<int>(lexeme == "{") - static_cast<int>(lexeme == "}");
      if (braces == 0) break;
      if (is_among(lexeme, R"($ \()")) {
        parts.push_back(list(MathFont::kNormal, R"($ \))"));
        lexer_.take(R"($ \))");
      } else if (const auto inner = look_up(kTextFonts, lexeme)) {
        parts.push_back(text(*inner));
      } else if (const auto switched = look_up(kFontSwitches, lexeme)) {
        font = *switched;
      } else if (!is_among(lexeme, "{ }") && !is_among(lexeme, kIgnored)) {
        add_text(parts, lexeme, font);
      }
    }
    --depth_;
    return math_row(std::move(parts));
  }

  void add_text(std::vector<MathNode>& parts, std::string_view lexeme, MathFont font) {
    std::string_view characters = lexeme.starts_with('\\') ? symbol_of(lexeme).text : lexeme;
    if (space_width(lexeme)) characters = " ";
    if (const Accent* accent = find_accent(lexeme)) {
      const std::string name = lexer_.take_name();
      const std::string letter = name == R"(\i)" ? "i" : name;
      characters = accent->on(letter);
      if (characters.empty()) {
        return parts.push_back(marked(math_leaf("mtext", letter, font), accent->mark));
      }
    }
    while (const auto joined =
               look_up(kLigatures, std::string(characters).append(lexer_.peek_in_text()))) {
      lexer_.take_in_text();
      characters = *joined;
    }
    if (parts.empty() || parts.back().tag != "mtext" || parts.back().font != font) {
      parts.push_back(math_leaf("mtext", "", font));
    }
    parts.back().text += characters;
  }

  Lexer lexer_;
  int depth_ = 0;
};

}  // namespace

MathNode parse_latex(Lexer lexer) {
  return Parser(std::move(lexer)).formula();
}

}  // namespace recto
