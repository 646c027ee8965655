#include "recto/models/formula/tidy.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "recto/models/formula/notation.h"

namespace recto {
namespace {

using Tokens = std::span<const std::string>;

constexpr std::string_view kFunctions =
    "arccos arcsin arctan arg cos cosh cot coth csc deg dim exp hom ker lg ln log sec sin sinh tan "
    "tanh";
constexpr std::string_view kFunctionsWithLimits = "det gcd inf lim liminf limsup max min Pr sup";
constexpr std::string_view kBinary = R"(+ - \pm \mp \times \div \cdot \circ \otimes \oplus \wedge )"
                                     R"(\vee \cap \cup \setminus)";
constexpr std::string_view kSetApart =
    R"(= < > \leq \geq \neq \equiv \sim \simeq \approx \cong \propto \ll \gg \in \notin \subset )"
    R"(\subseteq \mid \rightarrow \longrightarrow \Rightarrow \Leftrightarrow \mapsto \quad \qquad )"
    R"(& \\ \hline)";
// After these, a sign belongs to what follows.
constexpr std::string_view kBeforeSign = R"(( [ \{ \langle , ;)";

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

std::string braced(const std::string& text) {
  return "{" + text + "}";
}

bool ends_in_command(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && is_letter(text[start - 1])) --start;
  return start > 0 && start < text.size() && text[start - 1] == '\\';
}

// How many tokens the first item takes: one, or all up to the matching closer.
std::size_t item_size(Tokens tokens, Role opener, Role closer) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Role role = role_of(tokens[i]);
    depth += static_cast<int>(role == opener) - static_cast<int>(role == closer);
    if (depth <= 0) return i + 1;
  }
  return std::min<std::size_t>(1, tokens.size());
}

std::string_view bracketed_matrix(std::string_view left, std::string_view right) {
  if (left == R"(\left()" && right == R"(\right))") return "pmatrix";
  if (left == R"(\left[)" && right == R"(\right])") return "bmatrix";
  return left == R"(\left|)" && right == R"(\right|)" ? "vmatrix" : "";
}

// Writes one sequence of tokens. Scripts are `compact`: no spaces around operators.
class Typist {
 public:
  Typist(Tokens tokens, bool compact) : rest_(tokens), compact_(compact) {}

  std::string type() && {
    while (!rest_.empty()) type_next();
    return std::move(text_);
  }

 private:
  void type_next() {
    const std::string& token = rest_.front();
    const Role role = role_of(token);
    if (role == Role::kOpenBrace && argument_size() > 1) return group(take_argument());
    if (role == Role::kLeft && matrix()) return;
    rest_ = rest_.subspan(1);
    if (is_script(role)) {
      script(role, take_argument());
    } else if (role == Role::kOneArgument || role == Role::kTwoArguments) {
      command(token, role == Role::kTwoArguments ? 2 : 1);
    } else if (role == Role::kOptionAndArgument) {
      command(token + option(), 1);
    } else if (role == Role::kSubstack) {
      put(token + braced(Typist(take_argument(), compact_).type()));
    } else if (role == Role::kBegin) {
      begin(token);
    } else if (role != Role::kNextRow || !next_has(Role::kEnd)) {
      if (role == Role::kEnd && !environments_.empty()) environments_.pop_back();
      symbol(token, role);
    }
  }

  void symbol(const std::string& token, Role role) {
    const bool is_sign = last_.empty() || is_among(last_, kBeforeSign) || space_due_ ||
                         role_of(last_) == Role::kLeft;
    const bool set_apart =
        role == Role::kEnd || is_among(token, kSetApart) || (is_among(token, kBinary) && !is_sign);
    // := and &= are typed as one.
    if (set_apart) space_due_ = token != "=" || !is_among(last_, ": &");
    if (token == ":" && next_is("=")) space_due_ = true;
    // \\ and aligned would take a bracket for an option.
    const bool looks_like_option = is_among(token, "[ *") && starts_row();
    put(looks_like_option ? "{}" + token : (token == "\\" ? "\\ " : token));
    last_ = token;
    space_due_ = (set_apart && role != Role::kEnd) || token == ",";
  }

  bool starts_row() const { return last_ == R"(\\)" || role_of(last_) == Role::kBegin; }

  void script(Role role, Tokens body) {
    space_due_ = false;
    const auto is_prime = [](const std::string& token) { return token == R"(\prime)"; };
    if (role == Role::kSuperscript && !body.empty() && std::ranges::all_of(body, is_prime)) {
      return put(std::string(body.size(), '\''));
    }
    put(role == Role::kSubscript ? "_" : "^");
    const bool bare = body.size() == 1 && body[0].size() == 1 && body[0] != "'" &&
                      role_of(body[0]) == Role::kSymbol;
    put(bare ? body[0] : braced(contents(body, true)));
    // x_i y reads better than x_iy.
    if (bare && !compact_ && !rest_.empty() && is_letter(rest_.front().front())) space_due_ = true;
  }

  void command(const std::string& name, int arguments) {
    std::string text = name;
    for (int i = 0; i < arguments; ++i) {
      const Tokens body = take_argument();
      const std::string word = std::accumulate(body.begin(), body.end(), std::string());
      if ((name == R"(\operatorname)" && is_among(word, kFunctions)) ||
          (name == R"(\operatorname*)" && is_among(word, kFunctionsWithLimits))) {
        return put("\\" + word);
      }
      text += braced(contents(body, compact_));
    }
    put(text);
  }

  // With its brackets, if there is one.
  std::string option() {
    if (!next_is("[")) return "";
    const Tokens start = rest_;
    while (!rest_.empty() && !next_is("]")) take_argument();
    take_argument();
    return Typist(start.first(start.size() - rest_.size()), true).type();
  }

  void group(Tokens body) {
    const bool ends_row = next_is(R"(\\)") || next_has(Role::kEnd);
    const bool is_cell = (starts_row() || last_ == "&") && (next_is("&") || ends_row);
    std::string text = contents(body, compact_);
    // In aligned lines, braces around a cell change the space before a relation.
    const bool spare = is_cell && !environments_.empty() && environments_.back() != "aligned" &&
                       !text.starts_with('[') && !text.starts_with('*') &&
                       !(text.empty() && starts_row() && ends_row);
    // TeX takes the braces off a lone accented symbol, and would then find its script doubled.
    const Tokens atoms = body.subspan(font_command(body).empty() ? 0 : 1);
    const bool has_script = !rest_.empty() && is_script(role_of(rest_.front()));
    if (has_script && !atoms.empty() && role_of(atoms[0]) == Role::kOneArgument &&
        text.find_first_of("^_'") != std::string::npos) {
      return put(braced(text.append("{}")));
    }
    put(spare || !font_command(body).empty() ? text : braced(text));
  }

  void begin(const std::string& token) {
    const bool has_columns = lists_columns(environment_name(token));
    const Tokens columns = has_columns ? take_argument() : Tokens();
    put(has_columns ? std::accumulate(columns.begin(), columns.end(), token + "{") + "}" : token);
    environments_.push_back(environment_name(token));
    last_ = token;
    space_due_ = true;
  }

  // \left( \begin{matrix} ... \end{matrix} \right) is how amsmath defines pmatrix.
  bool matrix() {
    if (rest_.size() < 4 || rest_[1] != R"(\begin{matrix})") return false;
    const std::size_t size = item_size(rest_.subspan(1), Role::kBegin, Role::kEnd);
    if (size < 2 || size + 2 > rest_.size()) return false;
    const std::string name(bracketed_matrix(rest_[0], rest_[size + 1]));
    if (name.empty()) return false;
    std::string text = Typist(rest_.subspan(1, size), compact_).type();
    text.replace(text.rfind("matrix"), 6, name).replace(text.find("matrix"), 6, name);
    put(text);
    rest_ = rest_.subspan(size + 2);
    return true;
  }

  static std::string_view font_command(Tokens body) {
    if (body.empty() || !is_among(body.front(), R"(\cal \bf)")) return "";
    return body.front() == R"(\cal)" ? R"(\mathcal)" : R"(\mathbf)";
  }

  // What stands between a pair of braces.
  static std::string contents(Tokens body, bool compact) {
    const std::string font(font_command(body));
    if (font.empty()) return Typist(body, compact).type();
    return font + braced(Typist(body.subspan(1), compact).type());
  }

  std::size_t argument_size() const {
    return item_size(rest_, Role::kOpenBrace, Role::kCloseBrace);
  }

  // Without its braces.
  Tokens take_argument() {
    const Tokens argument = rest_.first(argument_size());
    rest_ = rest_.subspan(argument.size());
    return argument.size() > 1 ? argument.subspan(1, argument.size() - 2) : argument;
  }

  bool next_is(std::string_view token) const { return !rest_.empty() && rest_.front() == token; }
  bool next_has(Role role) const { return !rest_.empty() && role_of(rest_.front()) == role; }

  void put(const std::string& text) {
    last_ = "x";
    if (text.empty()) return;
    const bool needed = is_letter(text.front()) && ends_in_command(text_);
    const bool wanted = space_due_ && !compact_ && !text_.empty() && text_.back() != ' ';
    text_ += needed || wanted ? " " + text : text;
    space_due_ = false;
  }

  Tokens rest_;
  bool compact_;
  std::string text_;
  std::string_view last_;  // the last token, or "x" for anything made of several
  bool space_due_ = false;
  std::vector<std::string_view> environments_;  // those that are open
};

}  // namespace

std::string tidy_latex(std::span<const std::string> tokens) {
  return Typist(tokens, false).type();
}

}  // namespace recto
